"""Offices in batches. Starting a task or a process costs more than one office's update."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import RunOptions

# Enough batches for several workers to share, and none so large that its offices wait for minutes.
BATCHES, MOST_IN_A_BATCH = 6, 25


def in_batches(*groups: Sequence[str]) -> list[list[str]]:
    """About `BATCHES` of them, or more for very many offices. No batch mixes groups."""
    size = min(math.ceil(sum(map(len, groups)) / BATCHES), MOST_IN_A_BATCH) or 1
    return [list(batch) for group in groups for batch in batched(group, size, strict=False)]


@dataclass
class Tally:
    results: dict[str, Any] = field(default_factory=dict)
    errors: dict[str, Exception] = field(default_factory=dict)


def try_each(
    lab: Lab,
    offices: Sequence[str],
    options: RunOptions,
    stage: str,
    work: Callable[[OfficeRun], Any],
    keep: Callable[[Tally], None],
) -> Tally:
    """Each office's result, or else its error.

    An office may even kill the process, by taking all the memory. So those that were cut short in
    this stage before go last, and before each of them `keep` is told how things stand if it does.
    """
    tally = Tally()
    times_cut_short = {name: OfficeRun(lab, name).state.unfinished(stage) for name in offices}
    for office in sorted(offices, key=times_cut_short.__getitem__):
        run = OfficeRun(lab, office, options)
        if times_cut_short[office]:
            killed = UserError(f"{stage} was killed or timed out.")
            keep(Tally(dict(tally.results), {**tally.errors, office: killed}))
        run.state.set_unfinished(stage, times_cut_short[office] + 1)
        try:
            tally.results[office] = work(run)
        except Exception as error:
            tally.errors[office] = noted(office, error)
        run.state.set_unfinished(stage, 0)
    return tally


def noted(name: str, error: Exception) -> Exception:
    """Logs the traceback of an unforeseen error, which is not going to be raised."""
    if not isinstance(error, UserError):
        logging.getLogger(__name__).error("%s failed.", name, exc_info=error)
    return error
