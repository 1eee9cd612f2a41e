"""A model's log odds on a fine grid of daylight, so that a year's steps cost one look-up each.

A table is held as `[was_lit, kind, cell]`.
"""

from collections.abc import Mapping, Sequence
from functools import cache, reduce

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE
from bpm_tasks.method.lamp.chain import lightswitch_chances, mean_wait_h
from bpm_tasks.method.lamp.model import (
    EXIT_SHIFTS,
    NIGHT,
    STAY,
    LampModel,
    log_odds_between_events,
    term_matrix,
    total_shift,
)
from bpm_tasks.method.lamp.steps import Steps
from bpm_tasks.method.lightswitch import (
    DARKNESS_LUX,
    ExistingBpm,
    left_on_by_kind,
    switched_on_in_stay,
)
from bpm_tasks.method.table import expit, logit

# The first cell is darkness. Each other is 2% wide, and the last is beyond full sunlight.
_CELL_WIDTH, _CELLS = 0.02, 650
_LUX = np.append(0, DARKNESS_LUX * np.exp(_CELL_WIDTH * (np.arange(1, _CELLS) - 0.5)))
_SHAPE = 2, NIGHT + 1, _CELLS


def tabulate(model: LampModel, levels: Mapping[str, int]) -> Floats:
    """With the conditions at these levels. It averages over those that have none."""
    table, factors = np.empty(_SHAPE), model.factors
    for was_lit, kind in np.ndindex(_SHAPE[:2]):
        if kind < STAY:
            known = {**levels, LIGHT_BEFORE.name: was_lit}
            codes = (known.get(each.name, len(each.levels)) for each in factors.conditions)
            contexts = Contexts.alike(factors, (kind, *codes), _LUX)
            table[was_lit, kind] = logit(contexts.evaluate(model.chance))
        else:
            table[was_lit, kind] = log_odds_between_events(kind, bool(was_lit), _LUX)
            table[was_lit, kind] += total_shift(model.shifts, kind, bool(was_lit), _LUX)
    return table


def shifted(table: Floats, shifts: Floats) -> Floats:
    return np.asarray(table + (shifts @ _terms()).reshape(_SHAPE))


@cache
def _terms() -> Floats:
    was_lit, kinds, cells = np.indices(_SHAPE).reshape(3, -1)
    return term_matrix(kinds, was_lit == 1, _LUX[cells]).T.copy()


def with_own_stays(table: Floats) -> Floats:
    """For a participant, who switches on in a stay as readily as at an entry in that daylight.

    The published chance is of many people together. Given to each, it would light the desk of
    someone who never wants the lamp. So only its height in dim light is kept.
    """
    table, in_dim_light = table.copy(), switched_on_in_stay(_LUX[1:2])
    table[0, STAY, 1:] = logit(in_dim_light * expit(table[0, ENTRY, 1:]))
    return table


def with_other_control(table: Floats, has_timer: bool) -> Floats:
    """For someone who moves into a room with a timer, or out of one.

    With a timer they switch off less, by as much as Pigg's occupants did. Those who were only ever
    seen with one have shown nothing of what they do without, so they get the published chances.
    """
    table = table.copy()
    for kind in EXIT_SHIFTS:
        left_on = np.full(_CELLS, left_on_by_kind(kind))
        if has_timer:
            share_still_off = (1 - left_on_by_kind(kind, has_timer=True)) / (1 - left_on)
            left_on = 1 - (1 - expit(table[1, kind])) * share_still_off
        table[1, kind] = logit(left_on)
    return table


def cells_of(steps: Steps) -> Codes:
    """Each step's place in a table whose last two axes are one."""
    lux = steps.lux.astype(np.float32)  # Its logarithm is several times quicker.
    above_darkness = np.log(np.maximum(lux / DARKNESS_LUX, 0.5)) / _CELL_WIDTH
    return np.asarray(
        steps.kinds * _CELLS + (above_darkness + 1).clip(0, _CELLS - 1).astype(np.intp)
    )


def lightswitch(switch_on: ExistingBpm) -> Floats:
    """Lightswitch-2002, but for a lit lamp at an exit, which goes by the absence's length."""
    kinds, cells = np.indices(_SHAPE[1:]).reshape(2, -1)
    return logit(lightswitch_chances(switch_on, kinds, _LUX[cells])).reshape(_SHAPE)


class Lamps:
    """The tables of several lamps, as chances. A cell is as `cells_of` numbers it."""

    def __init__(self, tables: Sequence[Floats]) -> None:
        log_odds = np.stack(tables, axis=1)
        self.chances = expit(log_odds.reshape(2, len(tables), -1))  # [was_lit, lamp, cell]
        self.mean_waits_h = mean_wait_h(log_odds[1, :, :, 0])  # [lamp, kind]
        # Between these two, luck changes none of the lamps. Under the third, it lights them all.
        self.most_if_unlit = self.chances[0].max(axis=0)
        self.least_if_lit = self.chances[1].min(axis=0)
        self.least = np.minimum(self.chances[0].min(axis=0), self.least_if_lit)


def steps_that_count(lamps: Sequence[Lamps], steps: Steps, cells: Codes, luck: Floats) -> Codes:
    """Nearly all steps of a stay keep the state, or light a lamp that the step before has lit."""
    counts = luck < reduce(np.maximum, (each.most_if_unlit for each in lamps)).take(cells)
    counts |= luck >= reduce(np.minimum, (each.least_if_lit for each in lamps)).take(cells)
    lights = luck < reduce(np.minimum, (each.least for each in lamps)).take(cells)
    counts[1:] &= ~(lights[1:] & lights[:-1])
    return np.flatnonzero(counts | (steps.kinds != STAY))
