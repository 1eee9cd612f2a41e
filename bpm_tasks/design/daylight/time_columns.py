"""The columns of a table that tell the time, and the clock that they make together."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.design.daylight.cells import Cells
from bpm_tasks.design.daylight.timeline import (
    COMMON_YEAR_H,
    LEAP_YEAR_H,
    Clock,
    calendar_clock,
    is_real_date,
)
from bpm_tasks.design.year import DAY_H
from bpm_tasks.exports.cells import Cells as ShapedCells
from bpm_tasks.exports.stamps import Stamps, parse_stamps
from bpm_tasks.exports.words import MONTHS

_TIME_HEADING = re.compile(
    r"(year|month|day|weekday|week|hour|minute|second|date|time|timestamp|hoy|index"
    r"|sec|dow|doy|hhmm)s?"
    r"( ?[(\[].*|[ _]of[ _].*)?",
    re.IGNORECASE,
)
_WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_DATE_WITHOUT_YEAR = r"^(\w+[-/. ] ?\w+)\.?(?=,? +\d+:|$)"
_TIME_ALONE = re.compile(r"\d\d?:\d\d(:\d\d)?( ?[ap]m)?", re.IGNORECASE)
_SPREADSHEET_DAY_0 = "1899-12-30"
_MONTH_AND_DAY_FIELDS = (0, 1), (1, 0), (1, 2)
_FEWEST_DATES = 28


class TimeColumns(NamedTuple):
    columns: list[int]
    clock: Clock | None
    notes: list[str]


def find_time_columns(
    cells: Cells,
    rows: Codes,
    numeric: Sequence[int],
    textual: Sequence[int],
    headings: Sequence[Sequence[str]],
) -> TimeColumns:
    """Numbers tell the time by their pattern, which no daylight has, or by their heading."""
    parts: dict[str, Floats] = {}
    columns, notes, is_utc = [], [], False
    for column in numeric:
        try:
            values = cells.numbers(rows, column, "the time")
        except UserError:  # If it is a sensor, the user hears of its fault on picking it.
            values = np.array([np.nan])
        part = _part_of_time(values, is_first=column == 0, earlier=parts.keys())
        # `Min` may also be a grid's least lux, which varies where an hourly file's minute does not.
        is_minute = "min" in map(str.lower, headings[column]) and np.ptp(values) == 0
        if part or is_minute or any(map(_TIME_HEADING.fullmatch, headings[column])):
            parts.setdefault(part or "other", values)
            columns.append(column)
    if "spreadsheet day" in parts:
        days = pd.to_datetime(parts["spreadsheet day"], unit="D", origin=_SPREADSHEET_DAY_0)
        days = days.round("min")
        fields = {"month": days.month, "day": days.day, "hour": days.hour + days.minute / 60}
        parts |= {name: np.asarray(field, np.float64) for name, field in fields.items()}
    for column in textual:
        texts = pd.Series(cells.column(rows, column), dtype="str")
        texts = texts.replace("", None).ffill().fillna("")  # A date may head its day's rows.
        if found := _written_parts(texts):
            parts = found | parts
            columns.append(column)
            is_utc |= bool(texts.str.contains(r"(?:\dZ|UTC|\+00:?00)$").all())
        elif texts[texts.str.contains(r"\d")].nunique() >= _FEWEST_DATES:
            notes.append(f"Could not read {texts[0]!r} and the cells that follow it as dates.")
    clock = _clock(parts)
    if clock and clock.year_h:
        return TimeColumns(sorted(columns), clock._replace(is_utc=is_utc), [])
    notes = [f"{note} Took the year to begin on 1 January." for note in notes[:1]]
    return TimeColumns(sorted(columns), clock, notes)


def _part_of_time(values: Floats, is_first: bool, earlier: Container[str]) -> str | None:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if not len(distinct):
        return None
    low, high, gaps = distinct[0], distinct[-1], np.diff(distinct)
    for part, last in (("month", 12), ("day", 31), ("day of year", 365), ("day of year", 366)):
        if np.array_equal(distinct, np.arange(1, last + 1)):
            return part
    # Daylight is the same all night, so one of its values is far more common than the others.
    is_level = counts.max() < 1.5 * np.median(counts) or counts.max() < len(values) / 12
    if is_level and 0 <= low <= 1 and 23 <= high <= DAY_H and len(distinct) >= DAY_H:
        return "hour"
    is_even = len(gaps) > 0 and np.allclose(gaps, np.median(gaps), rtol=0.1)
    if (
        len(distinct) > 0.99 * len(values) > 1
        and np.isclose(gaps, np.median(gaps), 0.1).mean() > 0.99
    ):
        if 0 <= low <= 1 and COMMON_YEAR_H - 1 <= high <= LEAP_YEAR_H:
            return "hour of year"
        return "spreadsheet day" if 364 < high - low < 367 and 366 < low < 80_000 else "count"
    if (
        "hour" in earlier
        and is_level
        and is_even
        and high <= 60
        and len(values) > LEAP_YEAR_H + DAY_H
    ):
        return "minute"
    is_year = low > 1900 and high < 2100 and (distinct % 1 == 0).all()
    # A round number may be a constant daylight.
    return "year" if (is_first or "day" in earlier) and is_year and (distinct % 100).any() else None


def _written_parts(texts: pd.Series[str]) -> dict[str, Floats]:
    """What a column of text tells of the month, the day and the hour. NaN marks a bad cell."""
    numbers = {name: number for number, name in enumerate(MONTHS, start=1)}
    months = texts.str.extract(r"^([A-Za-z]{3})[a-z]*\.?$")[0].str.lower().map(numbers)
    if months.notna().all():
        return {"month": np.asarray(months, np.float64)}
    is_time_alone = bool(_TIME_ALONE.fullmatch(texts[len(texts) // 2]))
    # The reader of stamps wants a whole date, and the year is never used.
    texts = "1/1/2000 " + texts if is_time_alone else texts.str.replace(_WEEKDAY, "", regex=True)
    stamps = _stamps(texts.str.replace(r" ?UTC$", "", regex=True))
    if stamps.found.mean() < 0.5:
        stamps = _stamps(texts.str.replace(_DATE_WITHOUT_YEAR, r"\1/2000", regex=True))
    if stamps.found.mean() < 0.99:
        return {}
    parts = {}
    if len(np.unique(stamps.time_of_day_ms)) >= DAY_H:
        parts["hour"] = np.where(stamps.found, stamps.time_of_day_ms / HOUR_MS, np.nan)
    fields = np.where(stamps.found, stamps.date_fields, np.nan)
    month, day = max((fields[list(pair)] for pair in _MONTH_AND_DAY_FIELDS), key=_real_dates)
    if _real_dates(np.array([month, day])) > 1:
        parts |= {"month": month, "day": day}
    return parts


def _stamps(texts: pd.Series[str]) -> Stamps:
    return parse_stamps(ShapedCells.of(pa.array(texts.tolist(), pa.large_string()), np.inf))


def _real_dates(month_and_day: Floats) -> int:
    """Only the right order of a date's fields gives all the days of a year."""
    month, day = month_and_day[:, is_real_date(*month_and_day)]
    return len(np.unique(month * 100 + day))


def _clock(parts: dict[str, Floats]) -> Clock | None:
    hours = parts.get("hour")
    if "month" in parts and "day" in parts:
        hours = _hours_by_place(parts["day"]) if hours is None else hours
        return calendar_clock(parts["month"], parts["day"], hours)
    if (days := parts.get("day of year")) is not None:
        return Clock(days - 1, _hours_by_place(days) if hours is None else hours)
    if "hour of year" in parts:
        return Clock(*np.divmod(parts["hour of year"], DAY_H))
    if hours is not None:
        return Clock(np.cumsum(np.diff(hours, prepend=hours[0]) < 0, dtype=np.float64), hours)
    return None


def _hours_by_place(days: Floats) -> Floats:
    """With dates but no times, each day's rows share its hours."""
    is_new_day = np.diff(days, prepend=np.nan) != 0
    starts = np.flatnonzero(is_new_day)
    rows_per_day = max(DAY_H, float(np.median(np.diff(starts, append=len(days)))))
    places = np.arange(len(days)) - starts[is_new_day.cumsum() - 1]
    # Where each hour is dated by its end, the first day lacks its midnight.
    if len(starts) > 1 and starts[1] == rows_per_day - 1 and is_new_day[-1]:
        places[: starts[1]] += 1
    return np.asarray(places * DAY_H / rows_per_day)
