"""Each channel's hours in summary, and the desk's steps, for the checks and the report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.times import DAY_MS, HOUR_MS, from_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import BATCH_DAYS, OfficeChannel
from bpm_tasks.sensors.events.steps import REACH_MS, find_steps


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
    first_ms = int(days[0]) * DAY_MS
    transaction.run(
        "events.remove_desk_steps", office=office, days=days.tolist(), first_ms=first_ms
    )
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
            for batch in np.split(days, np.flatnonzero(np.diff(days // BATCH_DAYS)) + 1):
                _summarise_light(transaction, office, channel, batch)


def _summarise_light(
    transaction: Transaction, office: str, channel: OfficeChannel, days: NDArray[np.int64]
) -> None:
    since_ms, until_ms = days[0] * DAY_MS - REACH_MS, (days[-1] + 1) * DAY_MS + REACH_MS
    times_ms, lux = channel.readings(transaction, since_ms, until_ms)
    if not len(times_ms):
        return
    key = office, channel.place, channel.logger, channel.quantity
    hours = _light_hours(times_ms, lux, days)
    transaction.insert("events.add_light_hours", ((*key, *hour) for hour in hours))
    if channel.place == "desk":
        steps = find_steps(times_ms, lux)
        rows = zip(*steps.where(np.isin(steps.by_ms // DAY_MS, days)), strict=True)
        transaction.insert("events.add_desk_steps", ((office, channel.logger, *r) for r in rows))


def _state_hours(timeline: states.Timeline, days: NDArray[np.int64]) -> Iterator[tuple[Any, ...]]:
    starts_ms, *columns = states.hourly(states.without_flicker(timeline))
    wanted = np.isin(starts_ms // DAY_MS, days)
    return zip(_stamps(starts_ms[wanted]), *(c[wanted].tolist() for c in columns), strict=True)


def _light_hours(
    times_ms: NDArray[np.int64], lux: NDArray[np.float64], days: NDArray[np.int64]
) -> Iterator[tuple[Any, ...]]:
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
    )
    wanted = np.isin(hours_ms[firsts] // DAY_MS, days)
    moments = hours_ms[firsts], times_ms[firsts], times_ms[firsts + counts - 1]
    return zip(
        *(_stamps(ms[wanted]) for ms in moments),
        *(column[wanted].tolist() for column in columns),
        strict=True,
    )


def _stamps(times_ms: NDArray[np.int64]) -> list[str]:
    return list(np.datetime_as_string(times_ms.astype("datetime64[ms]"), timezone="UTC").tolist())
