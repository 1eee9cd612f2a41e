"""Each channel's hours in summary, and the data checks that read them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.times import DAY_MS, HOUR_MS, from_ms
from bpm_tasks.lab.warehouse.database import Transaction, check_names
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import BATCH_DAYS, OfficeChannel
from bpm_tasks.sensors.events.lamp import RAMP_MS, STALE_MS


def summarise_hours(
    transaction: Transaction,
    office: str,
    channels: Sequence[OfficeChannel],
    timelines: Sequence[tuple[OfficeChannel, states.Timeline]],
    days: NDArray[np.int64],
) -> None:
    """Rewrite the hours of these UTC days."""
    midnights = [from_ms(day * DAY_MS) for day in days]
    transaction.run("events.remove_hours", office=office, days=midnights, first_day=midnights[0])
    transaction.insert(
        "events.add_state_hours",
        (
            (office, channel.place, channel.logger, channel.quantity, *hour)
            for channel, timeline in timelines
            for hour in _state_hours(timeline, days)
        ),
    )
    for channel in channels:
        if channel.quantity == "illuminance":
            key = office, channel.place, channel.logger, channel.quantity
            hours = _light_hours(transaction, channel, days)
            transaction.insert("events.add_light_hours", ((*key, *hour) for hour in hours))


def run_checks(transaction: Transaction, office: str) -> None:
    transaction.run("events.begin_checks", office=office)
    for check in check_names():
        found = transaction.rows(f"checks/{check}", office=office)
        transaction.insert("events.add_findings", ((office, check, *row) for row in found))
    transaction.run("events.end_checks")


def _state_hours(timeline: states.Timeline, days: NDArray[np.int64]) -> Iterator[tuple[Any, ...]]:
    starts_ms, *columns = states.hourly(states.without_flicker(timeline))
    wanted = np.isin(starts_ms // DAY_MS, days)
    return zip(_stamps(starts_ms[wanted]), *(c[wanted].tolist() for c in columns), strict=True)


def _light_hours(
    transaction: Transaction, channel: OfficeChannel, days: NDArray[np.int64]
) -> Iterator[tuple[Any, ...]]:
    for batch in np.split(days, np.flatnonzero(np.diff(days // BATCH_DAYS)) + 1):
        since_ms, until_ms = batch[0] * DAY_MS - STALE_MS, (batch[-1] + 1) * DAY_MS
        times_ms, lux = channel.readings(transaction, since_ms, until_ms)
        if not len(times_ms):
            continue
        hours_ms = times_ms // HOUR_MS * HOUR_MS
        firsts = np.flatnonzero(np.diff(hours_ms, prepend=-1))
        counts = np.diff(firsts, append=len(lux))
        highest = np.maximum.reduceat(lux, firsts)
        columns = (
            counts,
            np.minimum.reduceat(lux, firsts),
            highest,
            np.add.reduceat(lux == np.repeat(highest, counts), firsts),
            np.add.reduceat(lux, firsts) / counts,
            np.maximum.reduceat(_rises(times_ms, lux), firsts),
        )
        wanted = np.isin(hours_ms[firsts] // DAY_MS, batch)
        moments = hours_ms[firsts], times_ms[firsts], times_ms[firsts + counts - 1]
        yield from zip(
            *(_stamps(ms[wanted]) for ms in moments),
            *(column[wanted].tolist() for column in columns),
            strict=True,
        )


def _rises(times_ms: NDArray[np.int64], lux: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far each reading is above the last one from before a lamp could have begun to rise."""
    earlier = np.searchsorted(times_ms, times_ms - RAMP_MS, side="right") - 1
    is_recent = (earlier >= 0) & (times_ms - times_ms[earlier] <= STALE_MS)
    return np.where(is_recent, lux - lux[earlier], 0)


def _stamps(times_ms: NDArray[np.int64]) -> list[str]:
    return list(np.datetime_as_string(times_ms.astype("datetime64[ms]"), timezone="UTC").tolist())
