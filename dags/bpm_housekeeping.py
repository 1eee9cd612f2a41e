"""### Tidy up

Once a day: removes Airflow's runs and logs that are older than 30 days, or `keep_runs_days` in
`lab.toml`, and closes any MLflow run that a killed task left open. Readings, models and decisions
are never removed.

| If you see | Do |
| --- | --- |
| `remove_old_runs` failed | Its log has the message of `airflow db clean`. Nothing is lost, and the next run tries again. |
| `close_abandoned_runs` failed | Check that MLflow can be reached. Until then, a killed task's MLflow run shows as running. |
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.sdk import dag, task
from bpm_alerts import flag_failure
from bpm_common import TASK_DEFAULTS, lab_for_task

from bpm_tasks.lab.services import housekeeping


@dag(
    schedule="@daily",
    start_date=datetime(2016, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={**TASK_DEFAULTS, "priority_weight": -100},
    doc_md=__doc__,
    tags={"bpm"},
)
def bpm_housekeeping() -> None:
    @task
    def remove_old_runs() -> None:
        with lab_for_task() as lab:
            before = datetime.now(UTC) - timedelta(days=lab.settings.airflow.keep_runs_days)
            housekeeping.remove_old_runs(before)
            housekeeping.remove_old_logs(Path(os.environ["AIRFLOW_HOME"]), before)

    @task
    def close_abandoned_runs() -> None:
        from bpm_tasks.models.registry import runs

        with lab_for_task() as lab:
            runs.close_abandoned_runs(lab)

    [remove_old_runs(), close_abandoned_runs()] >> flag_failure()


bpm_housekeeping()
