"""Lightswitch-2002 (Reinhart, 2004), with the constants in Daysim's source.

Each registered model carries a copy of this file.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .._util.arrays import Floats
from .factors import DEPARTURE, ENTRY, LIGHT_BEFORE, LONG_LEAVE, SHORT_LEAVE, Factors
from .table import ChanceTable, expit

# The chance of switching on an unlit lamp at an entry, given the work area's lux.
ExistingBpm = Callable[[ArrayLike], Floats]

# Daysim's "E is 0", at the precision of a logger or a daylight file.
DARKNESS_LUX = 0.5
HUNTS_SLOPE = -1.77  # Of his curve's log odds, for each factor of e in lux.
# Pigg et al. (1996): the chance of switching off, by the absence ahead. People who have a vacancy
# sensor leave more of it to the sensor.
_ABSENCE_UNDER_H = (0.5, 1, 2, 4, 12, 24)
_SWITCH_OFF = np.array([0.086, 0.314, 0.386, 0.60, 0.96, 0.999, 0.999])
_SWITCH_OFF_WITH_SENSOR = np.array([0.092, 0.128, 0.186, 0.30, 0.514, 0.572, 0.593])
# Our models know only the kind of absence. We assume that short absences are commoner, with a
# density of 1 / length², and that a departure lasts the night.
_TYPICAL_ABSENCES_H = {
    SHORT_LEAVE: 1 / np.linspace(1, 12, 1000),
    LONG_LEAVE: 1 / np.linspace(1 / 6, 1, 1000),
    DEPARTURE: np.array([15.0]),
}


def left_on(absence_h: Floats, has_timer: bool) -> Floats:
    """The chance that a lit lamp is left on at an exit."""
    table = _SWITCH_OFF_WITH_SENSOR if has_timer else _SWITCH_OFF
    return np.asarray(1 - table[np.digitize(absence_h, _ABSENCE_UNDER_H)])


def left_on_by_kind(situation: int, has_timer: bool = False) -> float:
    return float(left_on(_TYPICAL_ABSENCES_H[situation], has_timer).mean())


def switched_on_in_stay(lux: Floats) -> Floats:
    """The chance in five minutes of a stay, except in darkness, where it is 1."""
    return 0.0027 + 0.017 * expit(-64.19 * (np.log10(np.maximum(lux, DARKNESS_LUX)) - 2.41))


def lightswitch_table(switch_on: ExistingBpm, factors: Factors) -> ChanceTable:
    """The existing BPM as published: Lightswitch-2002's entries and exits, around this curve."""

    def curve(levels: tuple[int, ...], lux: Floats) -> Floats:
        situation, was_lit = levels[0], levels[factors.axis(LIGHT_BEFORE)]
        if situation == ENTRY:
            return np.ones(len(lux)) if was_lit else switch_on(lux)
        return np.full(len(lux), was_lit * left_on_by_kind(situation))

    return ChanceTable.of(factors, curve)
