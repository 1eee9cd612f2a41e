"""When a table's system was alive, as the times of all its rows show."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.states import unbroken_spans

PULSE_MS = 5 * MINUTE_MS  # Shorter silences are not kept.
LEAST_OUTAGE_MS = 30 * MINUTE_MS
# A table that is silent for longer on most days has nothing in it that keeps changing.
QUIET_BY_NATURE_MS = 2 * HOUR_MS
LONG_WEEKEND_MS = 4 * DAY_MS
LONG_SILENCE_MS = 5 * HOUR_MS


class Uptime(NamedTuple):
    since_ms: int
    until_ms: int
    is_silent: bool  # It has no rows for hours, which is usual for this table.


def pulses_ms(minutes_ms: Times) -> Times:
    """The first and last moment of each run of rows."""
    return np.column_stack(unbroken_spans(np.c_[minutes_ms, minutes_ms + MINUTE_MS], PULSE_MS))


def uptime(all_pulses_ms: Times, stated_outage_ms: float | None) -> list[Uptime]:
    """A silence is an outage if it is three times as long as the table's are on an ordinary day."""
    firsts_ms, lasts_ms = unbroken_spans(all_pulses_ms, PULSE_MS)
    outage_ms = stated_outage_ms or _outage_ms(firsts_ms, lasts_ms)
    firsts_ms, lasts_ms = unbroken_spans(all_pulses_ms, min(outage_ms, LONG_SILENCE_MS))
    silences = zip(lasts_ms[:-1].tolist(), firsts_ms[1:].tolist(), strict=True)
    return [
        *(Uptime(*ends, False) for ends in zip(firsts_ms.tolist(), lasts_ms.tolist(), strict=True)),
        *(Uptime(since, until, True) for since, until in silences if until - since <= outage_ms),
    ]


def _outage_ms(firsts_ms: Times, lasts_ms: Times) -> float:
    runs = zip((firsts_ms // DAY_MS).tolist(), (lasts_ms // DAY_MS).tolist(), strict=True)
    days = sorted({day for first, last in runs for day in range(first, last + 1)})
    longest_ms = np.zeros(len(days))
    for end_ms in (lasts_ms[:-1], firsts_ms[1:]):
        day = np.searchsorted(days, end_ms // DAY_MS)
        np.maximum.at(longest_ms, day, firsts_ms[1:] - lasts_ms[:-1])
    usual_ms = float(np.quantile(longest_ms, 1 / 3, method="lower"))
    return LONG_WEEKEND_MS if usual_ms > QUIET_BY_NATURE_MS else max(3 * usual_ms, LEAST_OUTAGE_MS)
