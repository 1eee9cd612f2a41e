"""An experiment whose factors are balanced against each other, in a new order for each person."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from bpm_tasks._util.arrays import Codes
from bpm_tasks._util.errors import UserError
from bpm_tasks.method.experiment.balance import balanced_column
from bpm_tasks.method.experiment.own_factors import check_combinations, check_names, own_factor
from bpm_tasks.method.experiment.vocabulary import MOST_LUX, WORK_AREA_LUX, file_columns
from bpm_tasks.method.factors import BLANK_WORDS, OUTDOOR, PAPER_FACTORS

DEFAULT_LUX = (50, 100, 200, 400, 800, 1500)
_LEAST_SEQUENCES = 36
_LEAST_ARRIVALS_AT_A_LEVEL = 6
_LEAVES = ("short", "long")


def random_design(
    participants: int = 1,
    *,
    lux: Sequence[float] | None = None,
    factors: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    light_apart: bool = True,
) -> str:
    """A CSV with `light_on` to fill in. `factors` has the levels of each of the user's own.

    Every sequence begins with the lamp off, so that each arrival helps to find the threshold.
    Without `light_apart`, outdoor light rises with the work area's, and the default levels are the
    three that the two have in common.
    """
    own = _checked_factors(factors or {})
    work_area = list(WORK_AREA_LUX) if lux is None and not light_apart else _checked_lux(lux)
    conditions = [*own.values(), OUTDOOR.levels, _LEAVES]
    plan = _plan(len(work_area), [len(levels) for levels in conditions], seed)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    *built_in, answer = file_columns(PAPER_FACTORS)
    writer.writerow([*built_in, *own, answer])
    for participant in range(1, participants + 1):
        sequences = _shuffled(plan, np.random.default_rng([seed, participant]))
        for number, (arrival, *codes, back, departure) in enumerate(sequences, start=1):
            *own_levels, outdoor, leave = (
                levels[code] for levels, code in zip(conditions, codes, strict=True)
            )
            for event, occupied, absence, level, light_on in (
                ("initial", 0, "none", arrival, 0),
                ("arrival", 1, "none", arrival, ""),
                ("leave", 0, leave, arrival, ""),
                ("return", 1, "none", back, ""),
                ("departure", 0, "none", departure, ""),
            ):
                if not light_apart:
                    outdoor = OUTDOOR.levels[round(2 * level / (len(work_area) - 1))]
                context = event, occupied, absence, outdoor, work_area[level], *own_levels
                writer.writerow([f"P{participant}", number, *context, light_on])
    return text.getvalue()


def _plan(lux_count: int, level_counts: Sequence[int], seed: int) -> Codes:
    """A row for each sequence: the arrival's lux, each condition, the return's and departure's."""
    repeats = max(
        _LEAST_ARRIVALS_AT_A_LEVEL, math.ceil(_LEAST_SEQUENCES / lux_count), *level_counts
    )
    rng = np.random.default_rng([seed, 0])
    arrival, conditions = np.repeat(np.arange(lux_count), repeats), list[Codes]()
    for count in level_counts:
        conditions.append(balanced_column(count, [arrival, *conditions], rng))
    # No answer is given at two illuminances, so these need no balance against each other.
    back, departure = (balanced_column(lux_count, conditions, rng) for _ in range(2))
    return np.column_stack([arrival, *conditions, back, departure])


def _shuffled(plan: Codes, rng: np.random.Generator) -> Codes:
    """One participant's sequences, in rounds that each have every illuminance at one arrival.

    So tiredness falls on all illuminances alike. Swapping a column's levels keeps the plan's
    balance, and gives each participant other combinations.
    """
    plan = np.column_stack([rng.permutation(column.max() + 1)[column] for column in plan.T])
    by_lux = rng.permuted(np.arange(len(plan)).reshape(plan[:, 0].max() + 1, -1), axis=1)
    return np.asarray(plan[rng.permuted(by_lux.T, axis=1).ravel()])


def _checked_lux(lux: Sequence[float] | None) -> list[str]:
    levels = sorted(set(DEFAULT_LUX if lux is None else lux))
    if len(levels) < 2 or not all(0 <= level <= MOST_LUX for level in levels):
        raise UserError(f"Give two illuminances or more, each from 0 to {MOST_LUX} lux.")
    return [f"{level:g}" for level in levels]


def _checked_factors(factors: Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
    """Refuses now what the reader would refuse once the experiment had been held."""
    check_names(list(factors))
    own = [own_factor(name, levels) for name, levels in factors.items()]
    check_combinations(own)
    for factor, levels in zip(own, factors.values(), strict=True):
        if len(factor.levels) < len(levels):
            raise UserError(f"{factor.name} has the same level twice: {', '.join(levels)}.")
        for level in levels:
            if level.casefold() in BLANK_WORDS:
                raise UserError(f"{factor.name}: the level {level!r} would be read as a blank.")
            if re.match(r"[=@]|[+-](?![0-9.]+$)", level):
                raise UserError(
                    f"{factor.name}: a spreadsheet would take the level {level!r} for a formula. "
                    "Begin it with a letter or a digit."
                )
    return factors
