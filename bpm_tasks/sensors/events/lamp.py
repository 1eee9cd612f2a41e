"""What the lamp adds to the desk sensor's readings, measured at its switches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import MINUTE_MS, SECOND_MS
from bpm_tasks.sensors.events.states import ON, UNKNOWN, Timeline

# Two loggers' clocks may be two and a half minutes apart; the rest is margin.
CLOCK_SKEW_MS = 160 * SECOND_MS
# An older reading says little about the daylight now. Sampling every 15 minutes still fits.
STALE_MS = 30 * MINUTE_MS
# A lamp takes a moment to reach its output, and some loggers average over their interval.
RAMP_MS = 20 * SECOND_MS


class SteadyReadings(NamedTuple):
    """For each stretch of the light's timeline, the range of readings surely taken within it."""

    firsts: NDArray[np.intp]
    stops: NDArray[np.intp]


class LampSteps(NamedTuple):
    """The lamp's share at each measurable switch, and the times of the readings behind it."""

    from_ms: Times
    until_ms: Times
    lux: Floats


def steady_readings(light: Timeline, times_ms: Times) -> SteadyReadings:
    firsts = np.searchsorted(times_ms, light.starts_ms + CLOCK_SKEW_MS)
    stops = np.searchsorted(times_ms, light.ends_ms - CLOCK_SKEW_MS, side="right")
    return SteadyReadings(firsts, np.where(light.states == UNKNOWN, firsts, stops))


def lamp_steps(
    light: Timeline, steady: SteadyReadings, times_ms: Times, lux: NDArray[np.floating]
) -> LampSteps:
    """Measure each observed switch that has a steady reading soon before and soon after it."""
    has_readings = steady.stops > steady.firsts
    switches = np.flatnonzero(light.observed & has_readings & np.roll(has_readings, 1))
    befores, afters = steady.stops[switches - 1] - 1, steady.firsts[switches]
    close = times_ms[afters] - times_ms[befores] <= STALE_MS + 2 * CLOCK_SKEW_MS
    switches, befores, afters = switches[close], befores[close], afters[close]

    signs = np.where(light.states[switches] == ON, 1.0, -1.0)
    rises_lux = [
        _rise_lux(times_ms[before : after + 1], sign * lux[before : after + 1])
        for before, after, sign in zip(befores, afters, signs, strict=True)
    ]
    return LampSteps(times_ms[befores], times_ms[afters], np.array(rises_lux, dtype=np.float64))


def _rise_lux(times_ms: Times, lux: Floats) -> float:
    """The rise across the sharpest jump, which is the switch by the desk logger's own clock.

    Measuring close to it keeps the daylight's own trend out of the step.
    """
    jump = np.argmax(np.diff(lux))
    before = np.searchsorted(times_ms, times_ms[jump] - RAMP_MS, side="right") - 1
    after = np.searchsorted(times_ms, times_ms[jump + 1] + RAMP_MS)
    return float(lux[min(int(after), len(lux) - 1)] - lux[max(int(before), 0)])
