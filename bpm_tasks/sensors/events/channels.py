"""An office's channels, read from the warehouse as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.times import from_ms, to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.lab.warehouse.segments import unpacked
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.holding import Holding

# Readings are held in memory this many days at a time.
BATCH_DAYS = 45

Readings = tuple[NDArray[np.int64], NDArray[np.float64]]


@dataclass(frozen=True)
class OfficeChannel:
    """One quantity of one logger, during one stay in the office."""

    place: str
    logger: str
    quantity: str
    since_ms: int
    until_ms: int
    stated_timeout_s: float | None
    measured_timeout_s: float | None
    spans_ms: NDArray[np.int64]
    holding: Holding | None = None  # Of a table's sensor.

    @property
    def is_motion(self) -> bool:
        return self.quantity == "occupancy"

    def readings(self, transaction: Transaction, since_ms: int, until_ms: int) -> Readings:
        since_ms, until_ms = max(since_ms, self.since_ms), min(until_ms, self.until_ms)
        if self.holding:
            key = {"logger": self.logger, "since": from_ms(since_ms)}
            earlier = transaction.run("tables.day_before", **key).scalar()
            first_ms = to_ms(earlier) if earlier else since_ms
            rows = self._days(transaction, first_ms, until_ms + self.holding.poll_ms)
            times_ms, values = self.holding.readings(*rows, since_ms, until_ms)
        else:
            times_ms, values = self._days(transaction, since_ms, until_ms)
        inside = slice(*np.searchsorted(times_ms, [since_ms, until_ms]))
        return times_ms[inside], values[inside]

    def timeline(self, transaction: Transaction) -> states.Timeline:
        # The state at the start of a stay was set before it, so all of the logger's rows count.
        first_ms, last_ms = int(self.spans_ms.min()), int(self.spans_ms.max())
        times_ms, values = self._days(transaction, first_ms, last_ms + 1)
        timeout_s = (self.stated_timeout_s or self.measured_timeout_s or 0) * self.is_motion
        rows = states.StateChannel(times_ms, values, self.spans_ms)
        if self.holding:
            rows = self.holding.timeline_rows(times_ms, values, self.is_motion)
        whole = states.timeline(rows, timeout_s)
        starts_ms = np.append(self.since_ms, whole.starts_ms[whole.starts_ms > self.since_ms])
        spans_ms = np.clip(
            np.c_[states.unbroken_spans(rows.spans_ms)], self.since_ms, self.until_ms
        )
        spans_ms = spans_ms[spans_ms[:, 0] < spans_ms[:, 1]]
        return states.timeline(states.StateChannel(starts_ms, whole.state_at(starts_ms), spans_ms))

    def _days(self, transaction: Transaction, since_ms: int, until_ms: int) -> Readings:
        rows = transaction.rows(
            "events.arrays",
            logger=self.logger,
            quantity=self.quantity,
            since=from_ms(since_ms),
            until=from_ms(until_ms),
        )
        if not rows:
            return np.empty(0, np.int64), np.empty(0)
        days = [unpacked(row) for row in rows]
        times_ms = np.concatenate(
            [offsets_ms + np.int64(row.ms) for row, (offsets_ms, _) in zip(rows, days, strict=True)]
        )
        values = np.concatenate([thousandths for _, thousandths in days]) / 1000
        if (times_ms[1:] >= times_ms[:-1]).all():
            return times_ms, values
        order = np.argsort(times_ms, kind="stable")
        return times_ms[order], values[order]


ChannelTimelines = list[tuple[OfficeChannel, states.Timeline]]


def office_channels(transaction: Transaction, office: str) -> list[OfficeChannel]:
    return [
        OfficeChannel(
            row.place,
            row.logger,
            row.quantity,
            to_ms(row.since),
            to_ms(row.until),
            row.stated_timeout_s,
            row.measured_timeout_s,
            np.array([[*map(to_ms, row.firsts)], [*map(to_ms, row.lasts)]]).T,
            _holding(transaction, row.logger) if row.table_name else None,
        )
        for row in transaction.rows("events.channels", office=office)
    ]


def _holding(transaction: Transaction, logger: str) -> Holding:
    (row,) = transaction.rows("tables.holding", logger=logger)
    uptime_ms = np.array([row.since_ms, row.until_ms], np.int64).T
    silences_ms = uptime_ms[np.array(row.is_silent, bool), 0]
    return Holding(row.gap_after_ms, row.poll_ms, row.off_up_to, uptime_ms, silences_ms)


def state_timelines(transaction: Transaction, channels: list[OfficeChannel]) -> ChannelTimelines:
    return [
        (each, each.timeline(transaction)) for each in channels if each.quantity != "illuminance"
    ]
