"""The sharp steps in a desk's illuminance. Most are the lamp, whatever other channels say."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks.sensors.events.lamp import RAMP_MS, STALE_MS

LEAST_LUX = 12  # A U12 flickers by one level of 7.9 lux.
LEAST_SHARE = 0.08  # Of the illuminance, to stand clear of a sensor's noise.
SHARPNESS = 4  # How many times the change just before it, and just after.
# A step depends on no reading that is further from it.
REACH_MS = 5 * STALE_MS


class Steps(NamedTuple):
    """Each came between two readings. `lux` is negative for a fall."""

    after_ms: Times
    by_ms: Times
    lux: Floats
    lower_lux: Floats  # The illuminance on its darker side.

    def where(self, which: Flags) -> Steps:
        return Steps(
            self.after_ms[which], self.by_ms[which], self.lux[which], self.lower_lux[which]
        )

    def near(self, times_ms: Times, within_ms: float) -> Flags:
        """For each time, whether there is a step that near."""
        first = np.searchsorted(self.by_ms, times_ms - within_ms)
        return first < np.searchsorted(self.after_ms, times_ms + within_ms, side="right")


def find_steps(times_ms: Times, lux: Floats) -> Steps:
    jumps = np.abs(np.diff(lux))
    is_largest = (jumps[1:-1] >= jumps[:-2]) & (jumps[1:-1] > jumps[2:])
    at = 1 + np.flatnonzero(
        is_largest & (jumps[1:-1] >= np.maximum(LEAST_LUX, LEAST_SHARE * lux[1:-2]) / 2)
    )
    sizes = np.zeros(len(at))
    ramp = (
        np.searchsorted(times_ms, times_ms[at] - RAMP_MS, side="right") - 1,
        np.searchsorted(times_ms, times_ms[at + 1] + RAMP_MS),
    )
    # Across the one interval, or else across a lamp's ramp or a logger's averaging.
    for before, after in (ramp, (at, at + 1)):
        width = after - before
        rows = np.array([before - width, before, after, after + width])
        is_recorded = (rows[0] >= 0) & (rows[3] < len(lux))
        rows = rows.clip(0, len(lux) - 1)
        is_recorded &= (np.diff(times_ms[rows], axis=0) <= 1.5 * STALE_MS).all(axis=0)
        earlier, size, later = np.diff(lux[rows], axis=0)
        roughness = np.maximum(np.abs(earlier), np.abs(later))
        least = np.maximum(LEAST_LUX, LEAST_SHARE * lux[rows[1:3]].max(axis=0))
        is_step = is_recorded & (np.abs(size) >= np.maximum(least, SHARPNESS * roughness))
        sizes = np.where(is_step & (jumps[at] >= np.abs(size) / 3), size, sizes)
    lower_lux = np.minimum(lux[at], lux[at + 1])
    return Steps(times_ms[at], times_ms[at + 1], sizes, lower_lux).where(sizes != 0)
