"""What the DAGs share. It defines no DAG."""

import os
import sys
import textwrap
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NoReturn

import structlog
from airflow.sdk import Asset, BaseOperatorLink, get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from bpm_tasks._util.errors import Unavailable, UserError
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.opened import Lab, open_lab
from bpm_tasks.lab.settings import LabSettings

WORK_WAITING = Asset("bpm_work_waiting")
CAUSES = "causes"  # The key of the XCom in which a failed task leaves its errors, for the alert.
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


class SomeFailed(Exception):
    """Of a task's offices or sources, each with its error."""

    def __init__(self, errors: Mapping[str, Exception]) -> None:
        super().__init__(f"These failed: {', '.join(errors)}")
        self.errors = errors


@contextmanager
def lab_for_task(batch: Sequence[str] = ()) -> Iterator[Lab]:
    """The names in `batch` label a mapped task in the UI. A mistake of the user's is not retried."""
    label = textwrap.shorten(", ".join(batch), 200, placeholder=" and more")
    get_current_context()["label"] = label  # type: ignore[typeddict-unknown-key]
    try:
        with open_lab() as lab:
            yield lab
    except AirflowSkipException:
        raise
    except Exception as error:
        errors = error.errors if isinstance(error, SomeFailed) else {"": error}
        causes = leave_causes(errors)
        if all(
            isinstance(e, UserError) and not isinstance(e, Unavailable) for e in errors.values()
        ):
            fail(" ".join(causes))
        raise


def leave_causes(errors: Mapping[str, Exception]) -> list[str]:
    """Each error in words, after the name of what failed, if it has one."""
    causes = [f"{name}: {_cause(each)}".removeprefix(": ") for name, each in errors.items()]
    get_current_context()["ti"].xcom_push(CAUSES, causes)
    return causes


def _cause(error: Exception) -> str:
    """Only our own messages are known to hold no secret. The task's log has the rest."""
    if isinstance(error, UserError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1].name
    return f"{get_current_context()['ti'].task_id} failed with {type(error).__name__} in {place}."


def fail(message: str) -> NoReturn:
    """Fail the task for good. Its log ends with the message, where Airflow would put a traceback."""

    def without_traceback(_: Any, __: str, line: Any) -> Any:
        if line.get("exc_info") and isinstance(sys.exception(), AirflowFailException):
            del line["exc_info"]
            line["event"] = message
        return line

    structlog.get_config()["processors"].insert(0, without_traceback)
    raise AirflowFailException(message) from None


def run_url() -> str:
    return str(get_current_context()["ti"].log_url).partition("/tasks/")[0]


class MlflowLink(BaseOperatorLink):
    """A button on a task, which leads to the page in MLflow whose path the task returned."""

    name = "MLflow run"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        path = ti_key.xcom_pull(task_ids=ti_key.task_id, map_indexes=ti_key.map_index)
        return os.environ.get("BPM_MLFLOW_URL", "") + (path or "/#/models")
