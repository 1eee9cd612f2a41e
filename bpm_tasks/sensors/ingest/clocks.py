"""Putting a download on true time, by what `lab.toml` says of its logger's clock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS, SECOND_MS, from_ms, to_ms
from bpm_tasks.exports import Channel
from bpm_tasks.lab.settings import LabSettings

# Downloads overlap, so one may run this far past the moment at which the clock was set again.
_OVERHANG_MS = 6 * HOUR_MS
_LEEWAY = timedelta(days=2)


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


class LabClocks:
    def __init__(self, settings: LabSettings) -> None:
        self._clocks: dict[str, list[Clock]] = defaultdict(list)
        for stay in settings.placements:
            logger = stay.logger
            set_ms = to_ms(settings.instant(logger.clock_set or stay.since))
            self._clocks[logger.key].append(
                Clock(
                    to_ms(stay.since),
                    to_ms(stay.until),
                    logger.clock_ahead_s,
                    logger.clock_drift_s_per_day,
                    set_ms,
                )
            )

    def of(self, key: str) -> list[Clock]:
        """One for each of the logger's stays, unless none needs correcting."""
        clocks = self._clocks.get(key, [])
        return clocks if any(each.ahead_s or each.drift_s_per_day for each in clocks) else []

    def on_true_time(self, key: str, channel: Channel) -> Channel:
        return _on_true_time(channel, self.of(key))


def future_reason(last_ms: int) -> str | None:
    """Why a file that ends then is refused, if it is."""
    if from_ms(last_ms) <= datetime.now(UTC) + _LEEWAY:
        return None
    return (
        f"It runs to {from_ms(last_ms):%Y-%m-%d}, which is in the future. Check `date_order`, and "
        "the clock of the computer that launched the logger."
    )


def _on_true_time(channel: Channel, clocks: Sequence[Clock]) -> Channel:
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
