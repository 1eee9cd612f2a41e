"""Putting a download on true time, by what `lab.toml` says of its logger's clock."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS, SECOND_MS
from bpm_tasks.exports import Channel

# Downloads overlap, so one may run this far past the moment at which the clock was set again.
_OVERHANG_MS = 6 * HOUR_MS


class Clock(NamedTuple):
    """A logger's clock during one of its stays."""

    since_ms: int
    until_ms: int
    ahead_s: float
    drift_s_per_day: float
    set_ms: int

    def true_ms(self, stamps_ms: Times) -> Times:
        ahead_s = self.ahead_s + self.drift_s_per_day * (stamps_ms - self.set_ms).clip(0) / DAY_MS
        return np.asarray(stamps_ms - np.rint(SECOND_MS * ahead_s), np.int64)

    def outside_ms(self, span_ms: Times) -> int:
        """How much of a download would lie outside the stay, if this were its clock."""
        true_ms = self.true_ms(span_ms)
        return int(np.ptp(true_ms) - np.ptp(true_ms.clip(self.since_ms, self.until_ms)))


def on_true_time(channel: Channel, clocks: Sequence[Clock]) -> Channel:
    """A clock is set at a launch, so a download that fits one stay has that stay's clock.

    Its stamps alone would not do: after the clock is set back, they repeat the last download's.
    """
    if not clocks:
        return channel
    span_ms = np.array(channel.span_ms)
    best = min(clocks, key=lambda clock: clock.outside_ms(span_ms))

    def correct(stamps_ms: Times) -> Times:
        if best.outside_ms(span_ms) < min(_OVERHANG_MS, np.ptp(span_ms) / 2):
            return best.true_ms(stamps_ms)
        true_ms = stamps_ms.copy()
        for clock in clocks:
            inside = (stamps_ms >= clock.since_ms) & (stamps_ms < clock.until_ms)
            true_ms[inside] = clock.true_ms(stamps_ms[inside])
        return true_ms

    times_ms, (first, last) = correct(channel.times_ms), correct(span_ms)
    true_span_ms = int(times_ms.min(initial=first)), int(times_ms.max(initial=last))
    return replace(channel, times_ms=times_ms, span_ms=true_span_ms)
