"""For how long the value of a table's sensor holds.

A sampled one holds until a few samples are missing. One that is logged on change holds until its
next row, for as long as the table's system is alive.
"""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import MINUTE_MS
from bpm_tasks.sensors.events import states

HELD_EVERY_MS = MINUTE_MS
RESTART_MS = 5 * MINUTE_MS  # A system that restarts calls its sensors unavailable for a moment.


@dataclass(frozen=True, eq=False)
class Holding:
    gap_after_ms: int | None  # None for a sensor that is logged on change.
    poll_ms: int  # A change may have come this long before its row.
    off_up_to: float | None  # None for a level that has not yet shown both off and on.
    uptime_ms: Times  # The first and last time of each stretch.
    long_silences_ms: Times  # The start of each, within the uptime.

    def timeline_rows(
        self, times_ms: Times, values: Floats, is_motion: bool
    ) -> states.StateChannel:
        if not is_motion:
            is_on = states.NO_VALUE if self.off_up_to is None else values > self.off_up_to
            values = np.where(values == states.NO_VALUE, values, is_on)
        if self.gap_after_ms:
            spans_ms = np.c_[states.unbroken_spans(np.c_[times_ms, times_ms], self.gap_after_ms)]
        else:
            spans_ms = np.r_[self.uptime_ms, np.c_[times_ms, times_ms]]
        if is_motion and not self.gap_after_ms:
            # Nobody is in for hours without anything changing. The system was down.
            rows = np.searchsorted(times_ms, self.long_silences_ms, side="right")
            is_down = np.insert(values, 0, 0)[rows] > 0
            times_ms = np.insert(times_ms, rows[is_down], self.long_silences_ms[is_down])
            values = np.insert(values, rows[is_down], states.NO_VALUE)
        is_blip = np.zeros(len(values), bool)
        is_blip[1:-1] = (values[1:-1] == states.NO_VALUE) & (np.diff(times_ms)[1:] <= RESTART_MS)
        is_blip[1:-1] &= np.sign(values[:-2]) == np.sign(values[2:])
        return states.StateChannel(times_ms[~is_blip], values[~is_blip], spans_ms)

    def readings(
        self, times_ms: Times, lux: Floats, since_ms: int, until_ms: int
    ) -> tuple[Times, Floats]:
        """With the held values put in, as if sampled. It needs the rows on either side."""
        if not self.gap_after_ms and len(times_ms):
            firsts_ms, lasts_ms = states.unbroken_spans(self.uptime_ms)
            first_ms = max(since_ms, times_ms[0]) // HELD_EVERY_MS * HELD_EVERY_MS
            end_ms = min(until_ms, int(lasts_ms.max(initial=0)))
            held_ms = np.arange(first_ms, end_ms, HELD_EVERY_MS)
            held_ms = held_ms[(held_ms > times_ms[0]) & ~np.isin(held_ms, times_ms)]
            rows = np.searchsorted(times_ms, held_ms)
            # The row must be of the same stretch of uptime: that began before it, and goes on.
            begun = np.searchsorted(firsts_ms, times_ms[rows - 1], side="right")
            is_held = begun > np.searchsorted(lasts_ms, held_ms, side="right")
            is_held &= held_ms <= np.append(times_ms - self.poll_ms, until_ms)[rows]
            rows, held_ms = rows[is_held], held_ms[is_held]
            times_ms, lux = np.insert(times_ms, rows, held_ms), np.insert(lux, rows, lux[rows - 1])
        is_known = lux != states.NO_VALUE
        return times_ms[is_known], lux[is_known]
