"""Work on files in other threads, while this one stores the results."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from bpm_tasks._util import progress

THREADS = 2
ITEMS_AHEAD = 8


@contextmanager
def meanwhile[Result](work: Callable[[], Result]) -> Iterator[Future[Result]]:
    """For a query that PostgreSQL can answer while this thread lists files."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work)


def work_ahead[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], step: str
) -> Iterator[Result]:
    """Results in order, made just ahead of their use, so that memory does not grow with `items`."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        pending: deque[Future[Result]] = deque(
            pool.submit(work, item) for item in items[:ITEMS_AHEAD]
        )
        for index in range(len(items)):
            progress.report(step, index / len(items))
            pending.extend(
                pool.submit(work, item)
                for item in items[index + ITEMS_AHEAD : index + ITEMS_AHEAD + 1]
            )
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # A thread may be stuck on a dead server.
