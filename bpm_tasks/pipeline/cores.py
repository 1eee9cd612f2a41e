"""Sharing a command's offices among this machine's cores. Under Airflow, its tasks do that."""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TypeVar

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.garbage import collect_seldom
from bpm_tasks.lab.opened import Lab, open_lab
from bpm_tasks.pipeline.batches import in_batches

Result = TypeVar("Result")

# A process takes as long to start as several offices take to update, and 0.4 GB.
LEAST_OFFICES_EACH, MOST_PROCESSES = 5, 8
_BATCHES_EACH = 4  # So that no process is left working alone for long.
_IDLE_S = 10  # Then a process ends. Until then, it serves the next stage.


def on_all_cores(
    work: Callable[[Lab, str], Result], lab: Lab, offices: Sequence[str], step: str
) -> list[Result]:
    """Each office's result, in their order. `work` and its results must be fit to pickle."""
    if len(offices) < 2 * LEAST_OFFICES_EACH:
        return [work(lab, office) for office in offices]
    from joblib import Parallel, cpu_count, delayed

    processes = min(len(offices) // LEAST_OFFICES_EACH, cpu_count(), MOST_PROCESSES)
    if processes == 1:
        return [work(lab, office) for office in offices]
    pool = Parallel(
        processes,
        backend="loky",
        return_as="generator",
        batch_size=1,
        idle_worker_timeout=_IDLE_S,
        initializer=collect_seldom,
    )
    batches = in_batches(offices, count=_BATCHES_EACH * processes)
    results: list[Result] = []
    progress.report(step)
    try:
        for done, said in pool(
            delayed(_in_process)(work, lab.folder.root, batch, dict(os.environ))
            for batch in batches
        ):
            for level, line in said:
                progress.logger.log(level, "%s", line)
            results += done
            progress.report(step, len(results) / len(offices))
    except BrokenExecutor:
        raise UserError(
            "One of this command's processes was killed, perhaps for lack of memory. Nothing is "
            "lost: run it again. LOKY_MAX_CPU_COUNT=1 keeps it to one process."
        ) from None
    return results


def _in_process(
    work: Callable[[Lab, str], Result], root: Path, offices: list[str], environment: dict[str, str]
) -> tuple[list[Result], list[tuple[int, str]]]:
    """Also returns what was said on the way, each line with its level."""
    os.environ.clear()  # The process may have served another lab.
    os.environ.update(environment)
    said = BufferingHandler(sys.maxsize)
    said.addFilter(lambda record: not hasattr(record, "step"))
    progress.logger.handlers, progress.logger.propagate = [said], False
    progress.logger.setLevel(logging.INFO)
    with open_lab(root) as lab:
        results = [work(lab, office) for office in offices]
    return results, [(record.levelno, record.getMessage()) for record in said.buffer]
