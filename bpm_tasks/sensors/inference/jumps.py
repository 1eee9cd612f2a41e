"""The larger changes from one value of a trace to the next, and the hours in which it has none."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks._util.times import HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.steps import LEAST_LUX
from bpm_tasks.sensors.inference.trace import Trace

# Nothing is inferred across a longer silence. Logging every half hour still fits.
GAP_MS = 35 * MINUTE_MS
_NEIGHBOURS = np.r_[-8:0, 1:9]
_SENSOR_NOISE = 0.005
# An edge is a sudden change in daylight. Even in calm hours, someone may move a blind.
_EDGE_SHARE, _EDGES_WITHIN_MS, _EDGES_IN_CALM = 0.1, 2 * HOUR_MS, 0.3
# No daylight stays so level for so long.
_LEVEL_HOURS, _LEVEL_SHARE = 6, 0.06


class Sensor(NamedTuple):
    dark_lux: float  # What it reads with no daylight and no lamp.
    grain_lux: float  # The least change that it reports.

    @classmethod
    def of(cls, trace: Trace) -> Sensor:
        dark_lux, sizes = float(np.quantile(trace.lux, 0.002)), np.abs(np.diff(trace.lux))
        is_change, is_large = sizes > 0, sizes >= LEAST_LUX
        touches_dark = np.minimum(trace.lux[:-1], trace.lux[1:]) <= dark_lux
        # A quiet sensor in a windowless room changes mostly when the lamp does.
        if 3 * (is_large & touches_dark).sum() > is_change.sum():
            is_change &= ~is_large
        grain_lux = np.quantile(sizes[is_change], 0.1) if is_change.any() else 0
        return cls(dark_lux, max(float(grain_lux), 1))


class Jumps(NamedTuple):
    rows: Codes  # Each is from this row of the trace to the next.
    before_lux: Floats  # Above the sensor's dark reading, as is `after_lux`.
    after_lux: Floats
    roughness_lux: Floats  # How much the values around it change.
    edge_chance: Floats  # Of an edge in one interval, judging by the hours around it.

    @property
    def size_lux(self) -> Floats:
        return np.abs(self.after_lux - self.before_lux)

    @property
    def lower_lux(self) -> Floats:
        return np.minimum(self.before_lux, self.after_lux)

    def where(self, which: Flags) -> Jumps:
        return Jumps(self.rows[which], *(column[which] for column in self[1:]))


def find_jumps(trace: Trace, sensor: Sensor, least_lux: float, lamp_lux: float = 0) -> Jumps:
    """Jumps of the size `lamp_lux`, if that is known, are no sign of clouds."""
    times_ms, lux = trace.times_ms, trace.lux - sensor.dark_lux
    is_unbroken = np.diff(times_ms) <= GAP_MS
    sizes = np.abs(np.diff(lux)) * is_unbroken
    brighter_lux = np.maximum(lux[:-1], lux[1:]).clip(min=0)
    least_edge_lux = np.maximum(_EDGE_SHARE * brighter_lux, 4 * sensor.grain_lux)
    rows = np.flatnonzero(sizes >= np.minimum(least_lux, least_edge_lux))
    around = np.sort(sizes[(rows[:, None] + _NEIGHBOURS).clip(0, len(sizes) - 1)], axis=1)
    noise_lux = sensor.grain_lux / 2 + _SENSOR_NOISE * brighter_lux[rows]
    # The few largest may be edges, or other switches.
    roughness_lux = np.hypot(around[:, -6], noise_lux)

    is_edge = sizes[rows] >= np.maximum(least_edge_lux[rows], 3 * roughness_lux)
    # A step into the dark or out of it is hardly a sign of clouds.
    is_edge &= sizes[rows] < 0.8 * brighter_lux[rows]
    is_edge &= np.abs(sizes[rows] - lamp_lux) > 0.1 * lamp_lux + sensor.grain_lux
    within_ms = times_ms[rows] + np.array([[-1], [1]]) * _EDGES_WITHIN_MS
    edges, intervals = (
        np.diff(np.searchsorted(each, within_ms), axis=0)[0]
        for each in (times_ms[rows[is_edge]], times_ms)
    )
    edge_chance = ((edges - is_edge + _EDGES_IN_CALM) / (intervals + 1)).clip(max=0.5)
    jumps = Jumps(rows, lux[rows], lux[rows + 1], roughness_lux, edge_chance)
    return jumps.where(sizes[rows] >= least_lux)


def stays_level(trace: Trace, sensor: Sensor) -> Flags:
    """For each value, whether it lies in a run of hours in which the light hardly moves."""
    hours, firsts, hour_of = np.unique(
        trace.times_ms // HOUR_MS, return_index=True, return_inverse=True
    )
    runs = np.arange(len(hours) - _LEVEL_HOURS + 1)[:, None] + np.arange(_LEVEL_HOURS)
    lowest = np.minimum.reduceat(trace.lux, firsts)[runs].min(axis=1)
    highest = np.maximum.reduceat(trace.lux, firsts)[runs].max(axis=1)
    is_level = highest - lowest <= _LEVEL_SHARE * highest + 2 * sensor.grain_lux
    is_level &= np.ptp(hours[runs], axis=1) < _LEVEL_HOURS
    return np.asarray(np.isin(hour_of, runs[is_level]))
