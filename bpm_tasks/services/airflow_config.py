"""The environment under which Airflow runs a lab's DAGs."""

from bpm_tasks.lab.opened import Lab
from bpm_tasks.resources import DAGS, PLUGINS


def airflow_environment(lab: Lab) -> dict[str, str]:
    return {
        "BPM_LAB": str(lab.folder.root),
        "AIRFLOW_HOME": str(lab.folder.private("airflow")),
        "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(PLUGINS),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": lab.cluster.database("airflow"),
    }
