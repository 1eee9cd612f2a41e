"""Work shared among this machine's cores."""

import logging
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from itertools import batched
from logging.handlers import BufferingHandler

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.garbage import collect_seldom

MOST_PROCESSES = 8  # Each may take 0.4 GB.
_BATCHES_EACH = 5  # So that no process is left working alone for long.
_IDLE_S = 10  # Then a process ends. Until then, it serves the next call too.


def process_count(items: int, least_each: float) -> int:
    """`least_each` is how many items take as long as starting a process."""
    if items < 2 * least_each or multiprocessing.current_process().daemon:
        return 1
    from joblib import cpu_count

    return int(min(items // least_each, cpu_count(), MOST_PROCESSES))


def in_processes[Item, Result](
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], count: int, step: str
) -> list[Result]:
    """Each item's result, in order. `work` takes a batch, and is pickled, as are its results."""
    from joblib import Parallel, delayed

    pool = Parallel(
        count,
        backend="loky",
        return_as="generator",
        batch_size=1,
        idle_worker_timeout=_IDLE_S,
        initializer=collect_seldom,
    )
    size = -(-len(items) // (_BATCHES_EACH * count))
    batches = batched(items, size, strict=False)
    results: list[Result] = []
    progress.report(step)
    # The pool replaces a process that has grown, which is no news to a user.
    warnings.filterwarnings("ignore", "A worker stopped", module="joblib")
    try:
        for done, said in pool(delayed(_run)(work, each, dict(os.environ)) for each in batches):
            for level, line in said:
                progress.logger.log(level, "%s", line)
            results += done
            progress.report(step, len(results) / len(items))
    except BrokenExecutor:
        raise UserError(
            "One of this command's processes was killed, perhaps for lack of memory. Nothing is "
            "lost: run it again. LOKY_MAX_CPU_COUNT=1 keeps it to one process."
        ) from None
    return results


def _run[Item, Result](
    work: Callable[[Sequence[Item]], list[Result]], batch: Sequence[Item], variables: dict[str, str]
) -> tuple[list[Result], list[tuple[int, str]]]:
    """Also returns what was said on the way, each line with its level."""
    os.environ.clear()  # The process may have served another lab.
    os.environ.update(variables)
    said = BufferingHandler(sys.maxsize)
    said.addFilter(lambda record: not hasattr(record, "step"))
    progress.logger.handlers, progress.logger.propagate = [said], False
    progress.logger.setLevel(logging.INFO)
    return work(batch), [(record.levelno, record.getMessage()) for record in said.buffer]
