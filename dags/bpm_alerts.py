"""The tasks that tell people of news and failures. It defines no DAG.

What a failure's alert needs is kept in Airflow's Variables, because the lab may be what is broken.
"""

import html
import logging
from collections.abc import Sequence
from datetime import date

from airflow.sdk import Variable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException
from bpm_common import CAUSES, fail, lab_for_task, run_url

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.pipeline import alerts

_LAST_ADDRESSES = "bpm_alert_emails"


@task(trigger_rule="all_done")
def send_alerts() -> None:
    """Tells of refused and lost files, quiet loggers and promotions, each once."""
    addresses = _addresses()
    with lab_for_task() as lab:
        alerts.send_news(lab, lambda subject, lines: _notify(addresses, subject, lines))


@task(trigger_rule="one_failed", retries=0)  # A DAG may have it wait for all its tasks instead.
def flag_failure() -> None:
    """Fails the run, and says why, if any task before it failed. Otherwise it is skipped."""
    dag_id, causes = get_current_context()["dag"].dag_id, _causes()
    if not causes:
        raise AirflowSkipException("No task has failed.")
    key = f"bpm_failures_told_of_{dag_id}"
    told = Variable.get(key, [], deserialize_json=True)
    if not set(today := alerts.failure_keys(causes, date.today())) <= set(told):
        _notify(_addresses(), f"A run of {dag_id} failed", [*causes, run_url()])
        earlier_today = [each for each in told if each.startswith(str(date.today()))]
        Variable.set(key, earlier_today + today, serialize_json=True)
    fail(" ".join(causes))


def _causes() -> list[str]:
    context = get_current_context()
    run_id, dag, this_task = context["run_id"], context["dag"], context["ti"]
    states = this_task.get_task_states(dag.dag_id, run_ids=[run_id])[run_id]
    causes: list[str] = []
    for name in (name for name, state in states.items() if state == "failed"):
        task_id, _, index = (name, "", "-1") if name in dag.task_ids else name.rpartition("_")
        told = this_task.xcom_pull(task_id, key=CAUSES, map_indexes=int(index))
        causes += told or [f"{task_id} was killed or timed out."]
    return sorted(set(causes))


def _addresses() -> list[str]:
    """Those in lab.toml, or those that it last had while it could be read."""
    last: list[str] = Variable.get(_LAST_ADDRESSES, [], deserialize_json=True)
    try:
        addresses = list(LabFolder.find().settings.airflow.alert_emails)
    except UserError, OSError:
        return last
    if addresses != last:
        Variable.set(_LAST_ADDRESSES, addresses, serialize_json=True)
    return addresses


def _notify(addresses: Sequence[str], subject: str, lines: Sequence[str]) -> None:
    logging.getLogger(__name__).warning("%s: %s", subject, " ".join(lines))
    if addresses:
        from bpm_mail import send_mail

        send_mail(addresses, subject, "".join(f"<p>{html.escape(line)}</p>" for line in lines))
