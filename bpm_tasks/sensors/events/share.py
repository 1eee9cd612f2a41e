"""The lamp's share of a desk's light at one moment, whatever level the lamp is set to."""

from statistics import median, quantiles

import numpy as np

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.sensors.events.lamp import LampSteps
from bpm_tasks.sensors.events.steps import LEAST_LUX, find_steps

# Two steps this close are of one level, and two levels this far apart are not the same.
_ALIKE_SHARE, _OTHER_LEVEL_RATIO = 0.06, 1.3
# A lamp warms up if its switch-offs are this much larger than its switch-ons.
_WARMING_RATIO, _LEAST_WARMING_STEPS = 1.15, 3
# More steps than this, so near to one another, are passing clouds.
_MOST_TURNS, _TURNS_WITHIN_MS = 2, 2 * HOUR_MS


def lamp_share_lux(steps: LampSteps, stretch: int, times_ms: Times, lux: Floats) -> float:
    """At the last of these readings, which lies in this lit stretch of the light's timeline.

    A lamp with one level is measured best by all of its steps together. One with several is
    measured by the step that began this stretch, and by those of any turning up or down since.
    """
    if not len(steps.lux):
        return np.nan
    usual_lux = _usual_lux(steps)
    levels_lux = np.append(_sure_levels_lux(steps), usual_lux)
    if levels_lux.max() <= _OTHER_LEVEL_RATIO * levels_lux.min() + LEAST_LUX:
        return usual_lux
    own = steps.where(steps.stretches == stretch)
    if not len(own.lux) or own.done_ms[0] > times_ms[-1]:
        return usual_lux
    is_clear = abs(own.lux[0] - usual_lux) > own.drift_lux[0]
    share_lux, set_ms = (own.lux[0] if is_clear else usual_lux), own.done_ms[0]
    for by_ms, turn_lux in zip(*_turns(steps, set_ms, times_ms, lux), strict=True):
        if levels_lux.min() / 2 <= share_lux + turn_lux <= 1.5 * levels_lux.max():
            share_lux, set_ms = share_lux + turn_lux, by_ms
    # The desk cannot be darker than its lamp, unless for a moment it is shaded.
    return float(np.clip(share_lux, 0, np.quantile(lux[times_ms >= set_ms], 0.1)))


def _usual_lux(steps: LampSteps) -> float:
    """A lamp that takes minutes to warm up shows its whole output only when it is switched off."""
    ons_lux, offs_lux = steps.lux[steps.is_on], steps.lux[~steps.is_on]
    is_warming = min(len(ons_lux), len(offs_lux)) >= _LEAST_WARMING_STEPS and (
        _quartiles(offs_lux)[0] > _WARMING_RATIO * _quartiles(ons_lux)[1]
    )
    return max(median((offs_lux if is_warming else steps.lux).tolist()), 0.0)


def _quartiles(values: Floats) -> list[float]:
    """The lower and the upper. On so few values, NumPy takes ten times as long."""
    return quantiles(values.tolist(), method="inclusive")[::2]


def _sure_levels_lux(steps: LampSteps) -> Floats:
    """The outputs that no cloud or blind can have faked.

    One is a switch-off that takes back just what its switch-on gave. Another is a small switch-off
    into the dark: blinds that close at the same moment can only make a step larger.
    """
    slack_lux = _ALIKE_SHARE * np.abs(steps.lux) + LEAST_LUX
    is_calm = steps.drift_lux <= slack_lux
    is_matched = (np.diff(steps.stretches) == 1) & (np.abs(np.diff(steps.lux)) <= slack_lux[1:])
    is_small_into_dark = (steps.lower_lux <= slack_lux) & (steps.lux <= median(steps.lux.tolist()))
    is_sure = np.append(False, is_matched & is_calm[:-1]) | is_small_into_dark
    return np.asarray(steps.lux[is_sure & is_calm & ~steps.is_on])


def _turns(steps: LampSteps, since_ms: int, times_ms: Times, lux: Floats) -> tuple[Times, Floats]:
    """The times and sizes of the steps since then that are neither switches nor passing clouds."""
    first = np.searchsorted(times_ms, since_ms - _TURNS_WITHIN_MS)
    found = find_steps(times_ms[first:], lux[first:])
    is_switch = (found.after_ms[:, None] < steps.done_ms) & (found.by_ms[:, None] > steps.from_ms)
    found = found.where(is_switch.sum(axis=1) == 0)
    near = (np.abs(found.by_ms[:, None] - found.by_ms) <= _TURNS_WITHIN_MS).sum(axis=1)
    found = found.where((near <= _MOST_TURNS) & (found.after_ms >= since_ms))
    return found.by_ms, found.lux
