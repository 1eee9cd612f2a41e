"""Offices in batches. Starting a task or a process costs more than one office's update."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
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
    return [list(group[at : at + size]) for group in groups for at in range(0, len(group), size)]


def by_training(
    lab: Lab, offices: Sequence[str], options: RunOptions
) -> tuple[list[str], list[list[str]]]:
    """The offices that need no training, and for each training, those that wait for it."""
    from bpm_tasks.models.training import awaited_training

    groups: dict[str | None, list[str]] = defaultdict(list)
    for office in offices:
        try:
            groups[awaited_training(OfficeRun(lab, office, options))].append(office)
        except UserError:  # Its own stage will say why.
            groups[f"none, for {office}"].append(office)
    return groups.pop(None, []), list(groups.values())


def try_each(
    runs: Sequence[OfficeRun],
    stage: str,
    work: Callable[[OfficeRun], Any],
    keep_first_results: Callable[[dict[str, Any]], None],
) -> tuple[dict[str, Any], dict[str, Exception]]:
    """Each office's result, or else its error.

    An office may even kill the process, by taking all the memory. So any that was cut short in this
    stage before goes last, once the others' results have been given to `keep_first_results`.
    """
    cut_short = [run for run in runs if run.state.is_in_stage(stage)]
    results: dict[str, Any] = {}
    errors: dict[str, Exception] = {}

    def attempt(run: OfficeRun) -> None:
        run.state.set_in_stage(stage, True)
        try:
            # A new one, so that what it has read is freed after its turn.
            results[run.office] = work(OfficeRun(run.lab, run.office, run.options))
        except Exception as error:
            errors[run.office] = error
            if not isinstance(error, UserError):
                logging.getLogger(__name__).exception("%s failed.", run.office)
        run.state.set_in_stage(stage, False)

    for run in runs:
        if run not in cut_short:
            attempt(run)
    if cut_short and results:
        keep_first_results(results)
    for run in cut_short:
        attempt(run)
    return results, errors
