"""What the DAGs share. It defines no DAG."""

import html
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from airflow.sdk import Asset, BaseOperatorLink, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from bpm_tasks._util.errors import Unavailable, UserError
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.opened import Lab, open_lab
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.pipeline import alerts

WORK_WAITING = Asset("bpm_work_waiting")
TASK_DEFAULTS = {
    "retries": 3,
    "retry_delay": timedelta(seconds=10),
    "retry_exponential_backoff": 2.0,
    "execution_timeout": timedelta(hours=2),
}


def settings_at_parse() -> LabSettings:
    """A mistake in lab.toml must fail a run, where it is seen, and not make the DAGs vanish."""
    try:
        return LabFolder.find().settings
    except UserError:
        return LabSettings(timezone="UTC")


@contextmanager
def lab_for_task(label: str | None = None) -> Iterator[Lab]:
    """`label` names a mapped task in the UI. A mistake of the user's is not retried."""
    if label:
        get_current_context()["label"] = label  # type: ignore[typeddict-unknown-key]
    try:
        with open_lab() as lab:
            yield lab
    except Unavailable:
        raise
    except UserError as error:
        raise AirflowFailException(str(error)) from None


def run_url() -> str:
    return str(get_current_context()["ti"].log_url).partition("/tasks/")[0]


class MlflowLink(BaseOperatorLink):
    """A button on a task, which leads to the MLflow run that the task returned."""

    name = "MLflow run"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        path = ti_key.xcom_pull(task_ids=ti_key.task_id, map_indexes=ti_key.map_index)
        return os.environ.get("BPM_MLFLOW_URL", "") + (path or "")


def _notify(subject: str, lines: Sequence[str]) -> None:
    logging.getLogger(__name__).warning("%s: %s", subject, " ".join(lines))
    if emails := settings_at_parse().airflow.alert_emails:
        from airflow.providers.smtp.notifications.smtp import SmtpNotifier

        body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
        # `notify` skips the templating, which would run any Jinja in a file's name.
        SmtpNotifier(to=list(emails), subject=subject, html_content=body).notify(
            get_current_context()
        )


@task(trigger_rule="all_done")
def send_alerts() -> None:
    """Tells of refused files, quiet loggers and promotions, each once."""
    with lab_for_task() as lab:
        alerts.send_news(lab, _notify)


@task(trigger_rule="one_failed", retries=0)
def flag_failure() -> None:
    """Fails the run, and says so, if any task before it failed. Otherwise it is skipped."""
    dag_id = get_current_context()["dag"].dag_id
    try:
        with open_lab() as lab:
            alerts.send_failure(lab, dag_id, run_url(), _notify)
    except Exception as error:  # The lab itself may be what is broken.
        _notify(f"A run of {dag_id} failed", [str(error), run_url()])
    raise AirflowFailException("A task of this run failed. Its log has the cause.")
