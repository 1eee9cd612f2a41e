"""Keeping an office's events in step with its readings, by redoing the days that changed.

Comings and goings come from the state channels, which are small and are read whole. Daylight
comes from the 5-second series, which are read only around the days that changed.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.digests import digest
from bpm_tasks._util.times import DAY_MS, from_ms, to_ms
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.settings import Office
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events import daylight, states
from bpm_tasks.sensors.events.channels import BATCH_DAYS, OfficeChannel, office_channels
from bpm_tasks.sensors.events.decisions import decisions
from bpm_tasks.sensors.events.hours import run_checks, summarise_hours

EVENTS_VERSION = 1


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
        timelines = [(c, c.timeline(transaction)) for c in channels if c.quantity != "illuminance"]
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


def _touched_days(
    changed: NDArray[np.int64], timelines: list[states.Timeline]
) -> NDArray[np.int64]:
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
    timelines: list[tuple[OfficeChannel, states.Timeline]],
    touched_days: NDArray[np.int64],
) -> int:
    motion = [(c, line) for c, line in timelines if c.quantity == "occupancy"]
    occupancy = states.any_on([line for _, line in motion], [c.until_ms for c, _ in motion])
    # At a window, a light-state channel sees the sky.
    light = states.any_on(
        [line for c, line in timelines if c.quantity == "light_state" and c.place != "window"]
    )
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

    def mean_lux(place: str, measure: Callable[..., NDArray[np.float64]]) -> NDArray[np.float64]:
        sensors = [c for c in channels if c.quantity == "illuminance" and c.place == place]
        each = [_in_batches(transaction, sensor, times_ms, measure) for sensor in sensors]
        table = np.ma.masked_invalid([np.full(len(times_ms), np.nan), *each])
        return np.asarray(table.mean(axis=0).filled(np.nan))

    desk_lux = mean_lux("desk", lambda at, *readings: daylight.work_area_lux(at, light, *readings))
    outdoor = daylight.outdoor_level(
        mean_lux("window", daylight.outdoor_lux),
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


def _in_batches(
    transaction: Transaction,
    sensor: OfficeChannel,
    times_ms: NDArray[np.int64],
    measure: Callable[..., NDArray[np.float64]],
) -> NDArray[np.float64]:
    lux = np.full(len(times_ms), np.nan)
    batches = times_ms // (BATCH_DAYS * DAY_MS)
    for batch in np.unique(batches):
        at = times_ms[batches == batch]
        window = at[0] - daylight.LOOK_BACK_MS, at[-1] + daylight.LOOK_AHEAD_MS + 1
        lux[batches == batch] = measure(at, *sensor.readings(transaction, *window))
    return lux


def _optional(values: NDArray[np.float64], kind: type) -> list[object]:
    return [None if np.isnan(value) else kind(value) for value in values]
