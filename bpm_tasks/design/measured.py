"""The office's own days of presence, from its occupancy channels."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import DAY_MS, HOUR_MS, from_ms, to_ms
from bpm_tasks.design.presence import WEEKEND_DAYS, WORKDAYS, Presence, Stays
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.events.recording import Recording
from bpm_tasks.sensors.events.states import ON, UNKNOWN, Timeline


class TooFewDaysError(UserError):
    """The office's recording cannot stand for a year."""


def measured_presence(lab: Lab, office: str) -> Presence:
    with lab.warehouse.transaction("REPEATABLE READ") as transaction:
        recording = Recording.read(transaction, office, lab.settings.zone)
    days = dict(whole_days(recording.presence, recording.held_back_ms, lab.settings.zone))
    workdays = [stays for day, stays in days.items() if day.weekday() < WORKDAYS]
    weekend_days = [stays for day, stays in days.items() if day.weekday() >= WORKDAYS]
    counted = f"{len(workdays)} weekdays and {len(weekend_days)} weekend days"
    if len(workdays) < WORKDAYS or len(weekend_days) < WEEKEND_DAYS:
        raise TooFewDaysError(
            f"{office} has {counted} fully recorded; "
            f"resampling needs {WORKDAYS} and {WEEKEND_DAYS}."
        )
    return Presence(
        [workdays] * WORKDAYS + [weekend_days] * WEEKEND_DAYS,
        {
            "source": "measured",
            "description": f"{counted} of {office}, resampled",
            "weekdays": len(workdays),
            "weekend_days": len(weekend_days),
        },
    )


def whole_days(
    occupancy: Timeline, held_back_ms: Sequence[tuple[int, int]], zone: ZoneInfo
) -> Iterator[tuple[date, Stays]]:
    """Each local day of 24 hours that is known throughout and touches no held-back stretch."""
    if not len(occupancy.starts_ms):
        return
    stretches_ms = np.column_stack([occupancy.starts_ms, occupancy.ends_ms])
    first_ms, last_ms = occupancy.starts_ms[[0, -1]]
    first, last = (from_ms(ms).astimezone(zone).date() for ms in (first_ms, last_ms))
    for day in (first + timedelta(days) for days in range((last - first).days)):
        since_ms, until_ms = (
            to_ms(datetime.combine(day + timedelta(days), time(), zone)) for days in (0, 1)
        )
        inside = (stretches_ms[:, 0] < until_ms) & (stretches_ms[:, 1] > since_ms)
        known = first_ms <= since_ms and not (occupancy.states[inside] == UNKNOWN).any()
        held = any(start < until_ms and end > since_ms for start, end in held_back_ms)
        if known and not held and until_ms - since_ms == DAY_MS:
            stays_ms = stretches_ms[inside & (occupancy.states == ON)]
            yield day, (stays_ms - since_ms).clip(0, DAY_MS) / HOUR_MS
