"""Which of a date's fields is the day, the month and the year."""

import re
from typing import get_args

import numpy as np

from bpm_tasks._util.arrays import Integers
from bpm_tasks._util.times import DAY_MS, DateOrder
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.stamps import Stamps

DATE_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

_FIRST_YEAR, _LAST_YEAR = 1990, 2089
_RIVAL_FACTOR = 4  # a wrong order turns days into months or years


def local_times_ms(stamps: Stamps, setting: DateOrder | None, logs_changes: bool) -> Integers:
    """The clock reading of each stamped row, as milliseconds since 1970 on that clock.

    `logs_changes` says that rows are written only when a state changes, so nights are silent.
    """
    time_ms = stamps.time_of_day_ms[stamps.found]
    fields = stamps.date_fields if stamps.found.all() else stamps.date_fields[:, stamps.found]
    starts = np.flatnonzero(np.r_[True, (fields[:, 1:] != fields[:, :-1]).any(axis=0)])
    days = {
        order: numbered
        for order in DATE_ORDERS
        if all(_allows(spelling, order) for spelling in stamps.spellings)
        and (numbered := _day_numbers(fields[:, starts], order)) is not None
    }
    if not days:
        raise damaged(
            f"no one date order makes all its dates real days from {_FIRST_YEAR} to {_LAST_YEAR}; "
            "the logger's clock was not set, or a spreadsheet rewrote some dates"
        )
    if list(days) == ["ymd"]:
        swapped = _day_numbers(fields[:, starts][[1, 2, 0]], "dmy")
        rivals = dict(days)
        if swapped is not None:
            rivals["dmy"] = swapped
        if _choose(rivals, starts, time_ms, "ymd", logs_changes) == "dmy":
            raise damaged("a spreadsheet has swapped its days and months")
    order = _choose(days, starts, time_ms, setting, logs_changes)
    if order is None:
        readings = " or ".join(f"{np.datetime64(int(d[0]), 'D')} ({o})" for o, d in days.items())
        raise ExportError(
            "ambiguous_date_order",
            f"The date order is ambiguous: the first date could be {readings}. "
            "Set `date_order` for the logger or the lab, or pass --date-order.",
        )
    return np.repeat(days[order], np.diff(np.r_[starts, len(time_ms)])) * DAY_MS + time_ms


def _allows(spelling: re.Match[str], order: DateOrder) -> bool:
    fields = dict(zip(order, spelling.group("first", "second", "third"), strict=True))
    return (
        fields["y"].isdigit()
        and len(fields["y"]) > 1
        and fields["d"].isdigit()
        and not (order == "ymd" and fields["m"].isalpha() and len(fields["y"]) == 2)
    )


def _day_numbers(fields: Integers, order: DateOrder) -> Integers | None:
    """Days since 1970, or None if any date is impossible in this order."""
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    in_range = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR)
    return days.astype(np.int64) if (real & in_range).all() else None


def _choose(
    days: dict[DateOrder, Integers],
    starts: Integers,
    time_ms: Integers,
    setting: DateOrder | None,
    logs_changes: bool,
) -> DateOrder | None:
    travel = {order: np.abs(np.diff(numbers)).sum() for order, numbers in days.items()}
    best = min(travel, key=travel.__getitem__)
    rivals = [order for order in days if not np.array_equal(days[order], days[best])]
    if not rivals:
        return best
    jumps = np.diff(days[best])
    steps_ms = np.diff(time_ms)
    crossings_ms = np.abs(jumps * DAY_MS + steps_ms[starts[1:] - 1])
    usual_ms = (
        np.median(np.abs(np.delete(steps_ms, starts[1:] - 1))) if len(time_ms) > len(starts) else 0
    )
    smooth = (crossings_ms <= min(3 * usual_ms, DAY_MS / 2)).any()
    plausible = [o for o in rivals if travel[o] < _RIVAL_FACTOR * travel[best]]
    stands_out = travel[best] > 0 and not plausible
    if stands_out and smooth:
        return best
    if setting in days:
        return setting
    # No row is near midnight, yet the days follow each other where a rival has months between.
    day_by_day = np.count_nonzero(np.abs(jumps) <= 4) >= 2
    overnight = logs_changes and (crossings_ms < DAY_MS).any()
    return best if stands_out and (day_by_day or overnight) else None
