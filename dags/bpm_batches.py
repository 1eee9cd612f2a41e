"""Tasks that each take a batch of offices through one stage. It defines no DAG."""

from collections.abc import Callable, Sequence
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException
from bpm_common import SomeFailed, lab_for_task, leave_causes

from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions
from bpm_tasks.pipeline.batches import Tally, try_each

# The key of the XCom with each office's result. A task that fails leaves it too.
_PASSED = "passed"


def run_batch(
    offices: Sequence[str],
    work: Callable[[OfficeRun], Any],
    options: Callable[[], RunOptions] = lambda: DEFAULT_OPTIONS,
) -> dict[str, Any]:
    """Each office's result. If some fail, so does the task, but only after doing the others."""
    if not offices:
        raise AirflowSkipException("No office of this batch has work for this stage.")
    task = get_current_context()["ti"]

    def in_case_killed(tally: Tally) -> None:
        task.xcom_push(_PASSED, tally.results)
        leave_causes(tally.errors)

    with lab_for_task(offices) as lab:
        listed = [name for name in offices if name in lab.settings.offices]
        tally = try_each(lab, listed, options(), task.task_id, work, in_case_killed)
        task.xcom_push(_PASSED, tally.results)
        if tally.errors:
            raise SomeFailed(tally.errors)
    return tally.results


def passed(task_id: str) -> dict[str, Any]:
    """The result of each office that came through that task, in any batch."""
    batches = get_current_context()["ti"].xcom_pull([task_id], key=_PASSED)
    return {office: result for batch in batches if batch for office, result in batch.items()}
