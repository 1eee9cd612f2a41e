"""What the lamp adds to the desk sensor's readings, measured at its switches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Codes, Flags, Floats, Times
from bpm_tasks._util.times import MINUTE_MS, SECOND_MS
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.events.states import ON, UNKNOWN, Timeline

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
    stretches: Codes  # The stretch of the light's timeline that each begins.
    is_on: Flags
    done_ms: Times  # When the lamp had reached its new output, by the desk logger's clock.
    drift_lux: Floats  # How much the light moved just before or just after.
    lower_lux: Floats  # The illuminance on the darker side.

    def where(self, which: Flags | slice) -> LampSteps:
        return LampSteps._make(column[which] for column in self)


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
    rises = [
        _rise(times_ms[before : after + 1], sign * lux[before : after + 1])
        for before, after, sign in zip(befores, afters, signs, strict=True)
    ]
    rises_lux, drifts_lux, done_ms = np.array(rises, dtype=np.float64).reshape(-1, 3).T
    lower_lux = np.minimum(lux[befores], lux[afters]).astype(np.float64)
    return LampSteps(
        times_ms[befores],
        times_ms[afters],
        rises_lux,
        switches,
        signs > 0,
        done_ms.astype(np.int64),
        drifts_lux,
        lower_lux,
    )


def _rise(times_ms: Times, lux: Floats) -> tuple[float, float, int]:
    """The rise across the sharpest jump, which is the switch by the desk logger's own clock.

    Measuring close to it keeps the daylight's own trend out of the step. Also returns how much the
    light moved besides, and the time of the reading that ends the rise.
    """
    jump = np.argmax(np.diff(lux))
    before = max(int(np.searchsorted(times_ms, times_ms[jump] - RAMP_MS, side="right")) - 1, 0)
    after = min(int(np.searchsorted(times_ms, times_ms[jump + 1] + RAMP_MS)), len(lux) - 1)
    drift_lux = max(np.ptp(lux[: before + 1]), np.ptp(lux[after:]))
    return float(lux[after] - lux[before]), float(drift_lux), int(times_ms[after])
