"""A light-state channel that stays on, or off, while the desk shows the lamp being switched."""

from collections.abc import Iterator

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS
from bpm_tasks.sensors.checks.switches import is_like
from bpm_tasks.sensors.events.decisions import SETTLING_MS
from bpm_tasks.sensors.events.lamp import CLOCK_SKEW_MS
from bpm_tasks.sensors.events.states import ON, UNKNOWN, Timeline
from bpm_tasks.sensors.events.steps import LEAST_LUX, Steps

LEAST_SWITCH_ONS = 3
SIZE_SHARE = 0.15


def blind_stretches(light: Timeline, presence: Timeline, steps: Steps) -> Iterator[tuple[int, str]]:
    """The position of each such stretch of `light`, and what the desk does in it."""
    at_entry = _is_near(steps, presence.starts_ms[presence.observed & (presence.states == ON)])
    seen_lux = np.abs(steps.lux[_is_near(steps, light.starts_ms[light.observed])])
    for stretch in np.flatnonzero((light.states != UNKNOWN) & (light.durations_ms >= DAY_MS)):
        since_ms, until_ms = light.starts_ms[stretch], light.ends_ms[stretch]
        inside = (steps.after_ms > since_ms + SETTLING_MS) & (steps.by_ms < until_ms - SETTLING_MS)
        size_lux = _lamp_lux(steps.lux[inside], at_entry[inside])
        # Where the lamp's size is known, steps of another size are a blind or a second lamp.
        if size_lux and (len(seen_lux) < 4 or is_like(np.median(seen_lux), size_lux, 0.5)):
            yield int(stretch), f"shows steps of {size_lux:.0f} lux"


def lit_in_the_dark(
    light: Timeline, hours_ms: Floats, highest_lux: Floats
) -> Iterator[tuple[int, str]]:
    """The same for a lamp that is seldom used, from the desk's hours: it is "on" in dark nights."""
    for stretch in np.flatnonzero((light.states == ON) & (light.durations_ms >= DAY_MS)):
        inside = (hours_ms >= light.starts_ms[stretch]) & (
            hours_ms + HOUR_MS <= light.ends_ms[stretch]
        )
        is_dark = highest_lux[inside][np.argsort(hours_ms[inside])] <= LEAST_LUX
        # A cover comes and goes once. Night does so every day.
        if np.count_nonzero(np.diff(is_dark)) > 2:
            yield int(stretch), "is dark every night"


def _lamp_lux(lux: Floats, at_entry: Flags) -> float | None:
    """A lamp's rises have one size, unlike a blind's, and come at entries, unlike a cloud's."""
    rises_lux = lux[at_entry & (lux > 0)]
    if len(rises_lux) < LEAST_SWITCH_ONS:
        return None
    size_lux = float(np.median(rises_lux))
    alike = is_like(lux, size_lux, SIZE_SHARE)
    switch_ons = (alike & at_entry & (lux > 0)).sum()
    least = max(LEAST_SWITCH_ONS, 0.6 * len(rises_lux), 0.3 * (alike & (lux > 0)).sum())
    return size_lux if switch_ons >= least and (alike & (lux < 0)).sum() >= 2 else None


def _is_near(steps: Steps, times_ms: Times) -> Flags:
    first = np.searchsorted(times_ms, steps.after_ms - CLOCK_SKEW_MS)
    return first < np.searchsorted(times_ms, steps.by_ms + CLOCK_SKEW_MS)
