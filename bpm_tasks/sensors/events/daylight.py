"""The daylight that the occupant saw before deciding about the lamp.

An event's result depends only on data from `LOOK_BACK_MS` before it to `LOOK_AHEAD_MS` after
it, so that refreshing part of a history gives the same numbers as loading all of it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import DAY_MS, SECOND_MS
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.events.lamp import (
    STALE_MS,
    LampSteps,
    lamp_steps,
    steady_readings,
)
from bpm_tasks.sensors.events.share import lamp_share_lux
from bpm_tasks.sensors.events.states import FLICKER_MS, ON, Timeline, without_flicker

OUTDOOR_DARK_LUX = 1000.0
OUTDOOR_BRIGHT_LUX = 5000.0
LOOK_BACK_MS = 7 * DAY_MS
LOOK_AHEAD_MS = DAY_MS

# Readings stop this long before every event, switch or no switch, so that the choice of
# reading says nothing of the decision. People reach for the switch before they are out.
LEAD_MS = CLOCK_SKEW_MS + 30 * SECOND_MS
# A median over this long outvotes flicker and passing shadows.
SMOOTHING_MS = 45 * SECOND_MS
ENOUGH_STEPS = 3


def work_area_lux(
    event_times_ms: Times,
    light: Timeline,
    desk_times_ms: Times,
    desk_lux: Floats,
    doubted_ms: Sequence[tuple[int, int]] = (),
) -> Floats:
    """Daylight on the desk shortly before each event, without the lamp's share.

    NaN where there is no recent reading under a known, steady light state, or where the lamp
    was on and no switch shows what it adds. A switch in a doubted stretch shows nothing.
    """
    light = without_flicker(light)
    steady = steady_readings(light, desk_times_ms)
    steps = lamp_steps(light, steady, desk_times_ms, desk_lux)
    for since_ms, until_ms in doubted_ms:
        steps = steps.where((steps.until_ms < since_ms) | (steps.from_ms >= until_ms))
    usable = np.flatnonzero(steady.stops > steady.firsts)
    stops = _count_before_lead(event_times_ms, desk_times_ms)
    usable_begun = np.searchsorted(steady.firsts[usable], stops)

    daylight_lux = np.full(len(event_times_ms), np.nan)
    for event in np.flatnonzero(usable_begun):
        stretch = usable[usable_begun[event] - 1]
        rows = slice(steady.firsts[stretch], min(steady.stops[stretch], stops[event]))
        event_ms = event_times_ms[event]
        daylight_lux[event] = _latest_lux(event_ms, desk_times_ms[rows], desk_lux[rows])
        if light.states[stretch] == ON:
            week = slice(np.searchsorted(desk_times_ms, event_ms - LOOK_BACK_MS + 1), rows.stop)
            daylight_lux[event] -= lamp_share_lux(
                _steps_around(event_ms, steps), stretch, desk_times_ms[week], desk_lux[week]
            )
    return daylight_lux.clip(min=0)


def outdoor_lux(
    event_times_ms: Times, window_times_ms: Times, window_lux: NDArray[np.floating]
) -> Floats:
    """Illuminance at the window shortly before each event; NaN without a recent reading."""
    stops = _count_before_lead(event_times_ms, window_times_ms)
    lux = np.full(len(event_times_ms), np.nan)
    for event in np.flatnonzero(stops):
        rows = slice(stops[event])
        lux[event] = _latest_lux(event_times_ms[event], window_times_ms[rows], window_lux[rows])
    return lux


def outdoor_level(
    lux: ArrayLike, dark_lux: float = OUTDOOR_DARK_LUX, bright_lux: float = OUTDOOR_BRIGHT_LUX
) -> NDArray[np.object_]:
    """`dark`, `normal` or `bright` for each illuminance at the window; None for NaN."""
    lux = np.asarray(lux, dtype=np.float64)
    levels = np.full(lux.shape, None, dtype=object)
    levels[~np.isnan(lux)] = "normal"
    levels[lux < dark_lux] = "dark"
    levels[lux > bright_lux] = "bright"
    return levels


def _count_before_lead(event_times_ms: Times, times_ms: Times) -> NDArray[np.intp]:
    return np.searchsorted(times_ms, np.asarray(event_times_ms) - LEAD_MS, side="right")


def _latest_lux(event_ms: int, times_ms: Times, lux: NDArray[np.floating]) -> float:
    if event_ms - times_ms[-1] > STALE_MS:
        return np.nan
    return float(np.median(lux[np.searchsorted(times_ms, times_ms[-1] - SMOOTHING_MS) :]))


def _steps_around(event_ms: int, steps: LampSteps) -> LampSteps:
    """The steps before the event; later ones help only while those are few."""
    # A step also depends on the light's state a little beyond its own readings.
    margin_ms = CLOCK_SKEW_MS + FLICKER_MS
    first = np.searchsorted(steps.from_ms, event_ms - LOOK_BACK_MS + margin_ms)
    stop = np.searchsorted(steps.until_ms, event_ms - LEAD_MS)
    if stop - first < ENOUGH_STEPS:
        stop = np.searchsorted(steps.until_ms, event_ms + LOOK_AHEAD_MS - margin_ms)
    return steps.where(slice(first, stop))
