"""Keeping an office's events in step with its readings, by redoing the days that changed.

Comings and goings come from the state channels, which are small and are read whole. Daylight
comes from the 5-second series, which are read only around the days that changed.
"""

from collections.abc import Callable

import numpy as np

from bpm_tasks._util.arrays import Floats, Integers, Times
from bpm_tasks._util.times import DAY_MS, MINUTE_MS, from_ms, to_ms
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.settings import Office
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.checks.run import run_checks
from bpm_tasks.sensors.events import daylight, states
from bpm_tasks.sensors.events.changes import changed_days, record_inputs
from bpm_tasks.sensors.events.channels import (
    BATCH_DAYS,
    ChannelTimelines,
    OfficeChannel,
    office_channels,
    state_timelines,
)
from bpm_tasks.sensors.events.decisions import decisions
from bpm_tasks.sensors.events.hours import summarise_hours
from bpm_tasks.sensors.events.timeouts import measure_timeout
from bpm_tasks.sensors.events.whole_office import (
    held_back_ms,
    office_light,
    presence_and_any_light,
    presence_and_light,
)
from bpm_tasks.sensors.inference.office import InferredLamp, known_stretches
from bpm_tasks.sensors.inference.weeks import infer_changed_weeks, stored_stretches

STAY_DAYLIGHT_EVERY_MS = 10 * MINUTE_MS


def refresh_events(lab: Lab, office: str) -> int:
    """Returns how many events were added, changed or removed."""
    settings = lab.folder.office(office)
    with (
        lab.warehouse.lock("events", office),
        lab.warehouse.transaction("REPEATABLE READ") as transaction,
    ):
        record_inputs(transaction, office, settings)
        changed = changed_days(transaction, office, settings)
        if not changed:
            return 0
        signed = {"days": list(changed), "signatures": list(changed.values())}
        transaction.run("events.record_days", office=office, **signed)
        days = set(changed)
        channels, timelines, have_moved = _without_timeouts(transaction, office)
        if have_moved:
            days |= set(transaction.run("events.recorded_days", office=office).scalars())
        lines = [line for _, line in timelines]
        presence, measured = presence_and_light(timelines, lab.settings.zone)
        summarise_hours(transaction, office, channels, timelines, _touched_days(days, lines))
        held_before = held_back_ms(transaction, office)
        # An inferred lamp agrees with its desk by construction, so the checks do not see it.
        run_checks(transaction, office, lab.settings, channels, timelines, presence, measured)
        # The lamp's share is not measured in a failed stretch, which bears on the days after it.
        days |= _days_between(held_before, held_back_ms(transaction, office))
        infer_changed_weeks(transaction, office, channels)
        inferred = InferredLamp.of(stored_stretches(transaction, office))
        days |= _store_light_states(transaction, office, measured, inferred.timeline)
        transaction.run("events.add_up_hours", office=office)
        presence, light = presence_and_any_light(timelines, inferred, lab.settings.zone)
        touched_days = _touched_days(days, lines)
        return _redo(
            transaction, office, settings, channels, presence, light, measured, touched_days
        )


def _without_timeouts(
    transaction: Transaction, office: str
) -> tuple[list[OfficeChannel], ChannelTimelines, bool]:
    """Measures those that `lab.toml` does not state. Also returns whether any has changed."""
    before = set(map(tuple, transaction.rows("events.remove_timeouts", office=office)))
    channels = office_channels(transaction, office)
    timelines = state_timelines(transaction, channels)
    measured = {
        (channel.logger, from_ms(channel.since_ms), *timeout)
        for channel, motion in timelines
        if channel.is_motion and channel.stated_timeout_s is None
        if (timeout := measure_timeout(motion, office_light(timelines)))
    }
    transaction.insert("events.add_timeouts", ((office, *row) for row in measured))
    if measured:
        channels = office_channels(transaction, office)
        timelines = state_timelines(transaction, channels)
    return channels, timelines, measured != before


def _store_light_states(
    transaction: Transaction, office: str, measured: states.Timeline, inferred: states.Timeline
) -> set[int]:
    """Returns the days whose states have changed."""
    stored = set(map(tuple, transaction.rows("lamp.stretches", office=office)))
    known = set(known_stretches(measured, inferred))
    removed, added = stored - known, known - stored
    transaction.run("lamp.remove_stretches", office=office, starts_ms=[row[0] for row in removed])
    transaction.insert("lamp.add_stretches", ((office, *row) for row in sorted(added)))
    days: set[int] = set()
    for light_on in (False, True):
        before_ms, now_ms = ([r[:2] for r in rows if r[2] == light_on] for rows in (removed, added))
        days |= _days_between(before_ms, now_ms)
    return days


def _days_between(before_ms: list[tuple[int, int]], now_ms: list[tuple[int, int]]) -> set[int]:
    """The days of which one list of stretches covers another part than the other does."""
    before, now = (
        {
            (day, max(since_ms, day * DAY_MS), min(until_ms, (day + 1) * DAY_MS))
            for since_ms, until_ms in stretches_ms
            for day in range(since_ms // DAY_MS, until_ms // DAY_MS + 1)
        }
        for stretches_ms in (before_ms, now_ms)
    )
    return {day for day, *_ in before ^ now}


def _touched_days(changed: set[int], timelines: list[states.Timeline]) -> Integers:
    """A state holds until its channel's next change, and an event's daylight looks around it."""
    days = set(changed)
    for day in {day + 1 for day in changed} - changed:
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
    presence: states.Timeline,
    light: states.Timeline,
    measured: states.Timeline,
    touched_days: Integers,
) -> int:
    found, doubted_ms = decisions(presence, light), held_back_ms(transaction, office)

    stored = {to_ms(row[0]): row[1:] for row in transaction.rows("events.stored", office=office)}
    lit = (_optional(state, bool) for state in (found.light_on, found.light_before))
    unaided = decisions(presence, measured)
    is_inferred = np.isnan(unaided.light_on) & ~np.isnan(found.light_on)
    is_inferred |= np.isnan(unaided.light_before) & ~np.isnan(found.light_before)
    columns = zip(
        found.kind, found.occupied.tolist(), found.leave, *lit, is_inferred.tolist(), strict=True
    )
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

    in_stays_ms = _moments_in_stays(presence, touched_days)
    desk_lux, stay_lux = np.split(
        mean_lux(
            "desk",
            np.append(times_ms, in_stays_ms),
            lambda at, times_ms, lux: daylight.work_area_lux(at, light, times_ms, lux, doubted_ms),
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
