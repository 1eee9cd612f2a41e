"""An office's readings and events as DataFrames."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import to_ms
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.warehouse.segments import unpacked
from bpm_tasks.sensors.events.states import NO_VALUE

_CHANNEL = ["place", "quantity", "serial"]
_CHOICES = {
    "place": ("door", "desk", "window"),
    "quantity": ("illuminance", "occupancy", "light_state"),
}
_EVENT_TYPES = {"light_on": "boolean", "light_before": "boolean", "work_area_lux": "float64"}


@dataclass(frozen=True)
class Period:
    since: datetime
    until: datetime  # The first instant that is left out.

    @classmethod
    def of(cls, since: date | None, until: date | None, zone: ZoneInfo) -> Self:
        """A day counts whole, at either end. A time without an offset is by the lab's clock."""

        def instant(moment: date, days_on: int) -> datetime:
            if not isinstance(moment, datetime):
                moment = datetime.combine(moment + timedelta(days_on), time())
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)

        period = cls(
            instant(since, 0) if since else datetime(1900, 1, 1, tzinfo=UTC),
            instant(until, 1) if until else datetime(2200, 1, 1, tzinfo=UTC),
        )
        if period.since >= period.until:
            raise UserError(f"`since=` is {since}, which is not before the end, {until}.")
        return period


def readings(
    lab: Lab, office: str, period: Period, place: str | None, quantity: str | None
) -> pd.DataFrame:
    """Unpacking the stored arrays here is many times quicker than fetching the view's rows."""
    chosen = {"place": place, "quantity": quantity}
    for name, word in chosen.items():
        if word not in (None, *_CHOICES[name]):
            raise UserError(f"`{name}=` is {word!r}. Choose from {', '.join(_CHOICES[name])}.")
    days = lab.warehouse.rows("frames.readings", office=office, **vars(period), **chosen)
    times_ms, values = [np.empty(0, np.int64)], [np.empty(0)]
    for day in days:
        offsets_ms, thousandths = unpacked(day)
        at_ms, value = offsets_ms + np.int64(day.midnight_ms), thousandths / 1000
        kept = (at_ms >= to_ms(day.since)) & (at_ms < to_ms(day.until)) & (value != NO_VALUE)
        times_ms.append(at_ms[kept])
        values.append(value[kept])
    counts = np.array([len(each) for each in values[1:]], np.intp)
    channels = pd.DataFrame([day[:3] for day in days], columns=_CHANNEL, dtype="category")
    instants = pd.DatetimeIndex(np.concatenate(times_ms).view("datetime64[ms]"), tz=UTC)
    frame = pd.DataFrame(
        {name: channels[name].array.repeat(counts) for name in _CHANNEL}
        | {"observed_at": instants.tz_convert(lab.settings.zone), "value": np.concatenate(values)},
        copy=False,
    )
    # Two downloads of one day interleave only where one fills the other's gaps.
    spans = [
        (day[:3], at[0], at[-1]) for day, at in zip(days, times_ms[1:], strict=True) if len(at)
    ]
    if any(a[0] == b[0] and a[2] > b[1] for a, b in pairwise(spans)):
        return frame.sort_values([*_CHANNEL, "observed_at"], ignore_index=True)
    return frame


def events(lab: Lab, office: str, period: Period) -> pd.DataFrame:
    frame = lab.warehouse.frame("frames.events", office=office, **vars(period))
    instants = pd.to_datetime(frame["occurred_at"], utc=True).dt.tz_convert(lab.settings.zone)
    return frame.drop(columns="office").assign(occurred_at=instants).astype(_EVENT_TYPES)
