"""Keeping an office's events in step with its readings, by redoing the days that changed.

Comings and goings come from the state channels, which are small and are read whole. Daylight
comes from the 5-second series, which are read only around the days that changed.
"""

from collections.abc import Callable

import numpy as np

from bpm_tasks._util.arrays import Floats, Integers, Times
from bpm_tasks._util.digests import digest
from bpm_tasks._util.times import DAY_MS, MINUTE_MS, from_ms, to_ms
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.settings import Office
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events import daylight, states
from bpm_tasks.sensors.events.channels import (
    BATCH_DAYS,
    ChannelTimelines,
    OfficeChannel,
    occupancy_and_light,
    office_channels,
    state_timelines,
)
from bpm_tasks.sensors.events.decisions import bridged, decisions
from bpm_tasks.sensors.events.hours import run_checks, summarise_hours

EVENTS_VERSION = 2
STAY_DAYLIGHT_EVERY_MS = 10 * MINUTE_MS


def refresh_events(lab: Lab, office: str) -> int:
    """Returns how many events were added, changed or removed."""
    settings = lab.folder.office(office)
    with (
        lab.warehouse.lock("events", office),
        lab.warehouse.transaction("REPEATABLE READ") as transaction,
    ):
        changed = _changed_days(transaction, office, settings)
        if not changed:
            return 0
        signed = {"days": list(changed), "signatures": list(changed.values())}
        transaction.run("events.record_days", office=office, **signed)
        channels = office_channels(transaction, office)
        timelines = state_timelines(transaction, channels)
        touched_days = _touched_days(np.array(list(changed)), [line for _, line in timelines])
        summarise_hours(transaction, office, channels, timelines, touched_days)
        run_checks(transaction, office)
        return _redo(transaction, office, settings, channels, timelines, touched_days)


def offices_with_changed_days(lab: Lab) -> list[str]:
    with lab.warehouse.transaction() as transaction:
        offices = lab.settings.offices.items()
        return [name for name, office in offices if _changed_days(transaction, name, office)]


def _changed_days(transaction: Transaction, office: str, settings: Office) -> dict[int, str | None]:
    """The UTC days, counted from 1970, that have to be redone, each with its new signature."""
    rules = digest(EVENTS_VERSION, settings.outdoor_dark_lux, settings.outdoor_bright_lux)
    return dict(transaction.rows("events.changed_days", office=office, rules=rules))


def _touched_days(changed: Integers, timelines: list[states.Timeline]) -> Integers:
    """A state holds until its channel's next change, and an event's daylight looks around it."""
    days = set(changed.tolist())
    for day in np.setdiff1d(changed + 1, changed).tolist():
        for timeline in timelines:
            for change_ms in timeline.starts_ms[timeline.starts_ms >= day * DAY_MS][:1]:
                days.update(range(day, change_ms // DAY_MS + 1))
    reach = np.arange(-daylight.LOOK_AHEAD_MS // DAY_MS, daylight.LOOK_BACK_MS // DAY_MS + 1)
    return np.unique(np.add.outer(list(days), reach))


def _redo(
    transaction: Transaction,
    office: str,
    settings: Office,
    channels: list[OfficeChannel],
    timelines: ChannelTimelines,
    touched_days: Integers,
) -> int:
    occupancy, light = occupancy_and_light(timelines)
    found = decisions(occupancy, light)

    stored = {to_ms(row[0]): row[1:] for row in transaction.rows("events.stored", office=office)}
    lit = (_optional(state, bool) for state in (found.light_on, found.light_before))
    columns = zip(found.kind, found.occupied.tolist(), found.leave, *lit, strict=True)
    events = dict(zip(found.times_ms.tolist(), columns, strict=True))
    redone = np.isin(found.times_ms // DAY_MS, touched_days)
    redone |= np.array(
        [stored.get(ms, ())[: len(event)] != event for ms, event in events.items()], bool
    )
    times_ms = found.times_ms[redone]

    def mean_lux(place: str, at_ms: Times, measure: Callable[..., Floats]) -> Floats:
        sensors = [c for c in channels if c.quantity == "illuminance" and c.place == place]
        each = [_in_batches(transaction, sensor, at_ms, measure) for sensor in sensors]
        table = np.ma.masked_invalid([np.full(len(at_ms), np.nan), *each])
        return np.asarray(table.mean(axis=0).filled(np.nan))

    in_stays_ms = _moments_in_stays(bridged(occupancy), touched_days)
    desk_lux, stay_lux = np.split(
        mean_lux(
            "desk",
            np.append(times_ms, in_stays_ms),
            lambda at, *readings: daylight.work_area_lux(at, light, *readings),
        ),
        [len(times_ms)],
    )
    _store_stay_daylight(transaction, office, touched_days, in_stays_ms, stay_lux)
    outdoor = daylight.outdoor_level(
        mean_lux("window", times_ms, daylight.outdoor_lux),
        settings.outdoor_dark_lux,
        settings.outdoor_bright_lux,
    )
    rows = {
        time_ms: (*events[time_ms], level, lux)
        for time_ms, level, lux in zip(
            times_ms.tolist(), outdoor, _optional(desk_lux.round(1), float), strict=True
        )
    }
    written = [(from_ms(ms), *row) for ms, row in rows.items() if stored.get(ms) != row]
    removed = [from_ms(ms) for ms in stored.keys() - events.keys()]
    transaction.run("events.remove", office=office, times=removed + [row[0] for row in written])
    transaction.insert("events.add", [(office, *row) for row in written])
    return len(written) + len(removed)


def _moments_in_stays(presence: states.Timeline, days: Integers) -> Times:
    moments_ms = np.add.outer(days * DAY_MS, np.arange(0, DAY_MS, STAY_DAYLIGHT_EVERY_MS)).ravel()
    return np.asarray(moments_ms[presence.state_at(moments_ms) == states.ON])


def _store_stay_daylight(
    transaction: Transaction, office: str, days: Integers, times_ms: Times, lux: Floats
) -> None:
    which = {"office": office, "days": days.tolist(), "first_day": from_ms(days[0] * DAY_MS)}
    transaction.run("events.remove_stay_daylight", **which)
    known = ~np.isnan(lux)
    rows = zip(map(from_ms, times_ms[known]), lux[known].round(1), strict=True)
    transaction.insert("events.add_stay_daylight", ((office, *row) for row in rows))


def _in_batches(
    transaction: Transaction,
    sensor: OfficeChannel,
    times_ms: Integers,
    measure: Callable[..., Floats],
) -> Floats:
    lux = np.full(len(times_ms), np.nan)
    batches = times_ms // (BATCH_DAYS * DAY_MS)
    for batch in np.unique(batches):
        at = times_ms[batches == batch]
        window = at.min() - daylight.LOOK_BACK_MS, at.max() + daylight.LOOK_AHEAD_MS + 1
        lux[batches == batch] = measure(at, *sensor.readings(transaction, *window))
    return lux


def _optional(values: Floats, kind: type) -> list[object]:
    return [None if np.isnan(value) else kind(value) for value in values]
