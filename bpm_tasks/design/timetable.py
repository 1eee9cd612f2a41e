"""A user's presence: a table with a row for each stay, on a day of the week or on a date."""

import re
from datetime import date, datetime
from pathlib import Path

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import read_table
from bpm_tasks.design.presence import Presence, as_stays
from bpm_tasks.design.year import DAY_H

_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {
    **{name[:length]: [day] for day, name in enumerate(_NAMES) for length in (3, None)},
    **dict.fromkeys(("weekday", "weekdays"), (0, 1, 2, 3, 4)),
    **dict.fromkeys(("weekend", "weekends"), (5, 6)),
}
_CLOCK = re.compile(r"(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)


def read_timetable(file: Path) -> Presence:
    week: list[list[tuple[float, float]]] = [[] for _ in _NAMES]
    dated: dict[date, list[tuple[float, float]]] = {}
    try:
        table = read_table(file.read_bytes(), ["day", "from", "until"])
        if table.empty:
            raise UserError("There is no stay. Add a row such as: weekdays, 08:00, 12:00.")
        for row, day, since, until in table[["day", "from", "until"]].itertuples():
            weekdays = _DAYS.get(day.casefold(), ())
            days = [week[n] for n in weekdays] or [dated.setdefault(_date(day, row), [])]
            entry_h, exit_h = _clock_h(since, row), _clock_h(until, row) or DAY_H
            if exit_h <= entry_h:
                raise UserError(
                    f"row {row}: until ({until}) is not after from ({since}). "
                    "Use the 24-hour clock, and two rows for a stay across midnight."
                )
            for stays in days:
                stays.append((entry_h, exit_h))
    except UserError as error:
        raise UserError(f"{file}: {error}") from None
    origin = {"source": "schedule", "description": f"the stays in {file.name}"}
    by_date = {day: as_stays(stays) for day, stays in dated.items()}
    return Presence([[as_stays(stays)] for stays in week], origin, by_date)


def _date(written: str, row: int) -> date:
    try:
        return datetime.fromisoformat(written).date()
    except ValueError:
        raise UserError(
            f"row {row}: day is {written!r}. Write Monday to Sunday, weekdays, weekend, or a date "
            "such as 2017-03-14."
        ) from None


def _clock_h(written: str, row: int) -> float:
    if match := _CLOCK.fullmatch(written):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if match[4] and hour <= 12:
            hour = hour % 12 + 12 * (match[4].lower() == "p")
        if (clock_h := hour + minute / 60 + second / 3600) <= DAY_H:
            return clock_h
    raise UserError(f"row {row}: {written!r} is not a time of day. Write it as 08:30 or 17:00.")
