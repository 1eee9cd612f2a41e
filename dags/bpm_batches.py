"""Tasks that each take a batch of offices through one stage. It defines no DAG."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException
from bpm_common import OfficesFailed, lab_for_task

from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions
from bpm_tasks.pipeline.batches import try_each

# The keys of the XComs with each office's result. A task leaves them even if it then fails.
_PASSED, _PASSED_FIRST = "passed", "passed_first"


def run_batch(
    offices: Sequence[str],
    work: Callable[[OfficeRun], Any],
    options: Callable[[], RunOptions] = lambda: DEFAULT_OPTIONS,
) -> dict[str, Any]:
    """Each office's result. If some fail, so does the task, but only after doing the others."""
    if not offices:
        raise AirflowSkipException("No office of this batch has work for this stage.")
    task = get_current_context()["ti"]
    with lab_for_task(textwrap.shorten(", ".join(offices), 200, placeholder=" and more")) as lab:
        runs = [OfficeRun(lab, name, options()) for name in offices if name in lab.settings.offices]
        results, errors = try_each(
            runs, task.task_id, work, lambda first: task.xcom_push(_PASSED_FIRST, first)
        )
        task.xcom_push(_PASSED, results)
        if errors:
            raise OfficesFailed(errors)
    return results


def passed(task_id: str) -> dict[str, Any]:
    """The results of this batch's offices that came through another task of its group."""
    task = get_current_context()["ti"]
    sibling = f"{task.task_id.rpartition('.')[0]}.{task_id}"
    for key in (_PASSED, _PASSED_FIRST):
        if results := task.xcom_pull(sibling, key=key, map_indexes=task.map_index):
            return dict(results)
    return {}
