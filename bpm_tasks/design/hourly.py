"""A year of hourly work-area lux, in the layouts that daylight simulators and spreadsheets save."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import Grid, grids, is_number, read_numbers
from bpm_tasks.design.year import DAY_H, DEFAULT_YEAR_BY_HOURS, Year

# Above full sunlight, and below the usual codes for a missing value.
MOST_LUX = 200_000
_SPACED_THOUSANDS = re.compile(r"[1-9]\d{0,2} \d{3}([.,]\d+)?")
_ISO_DATE = r"^\d{4}-(\d\d-\d\d)"
_OTHER_DELIMITER = re.compile(r"[;\t|]")

Rows = dict[int, list[str]]


def read_hourly_lux(content: bytes, column: str | None = None) -> Floats:
    """One sensor's values. `column` picks it, by heading or by its place in the file from 1."""
    rows = max(map(_filled_rows, grids(content)), key=_regular_rows, default={})
    numbered = [number for number, row in rows.items() if _has_number(row)]
    if not numbered:
        raise UserError("There are no numbers. Give a year of hourly lux values, or an EPW file.")
    above = [row for number, row in rows.items() if number < numbered[0]]
    header = above[-1] if above else []
    body = {number: row for number, row in rows.items() if numbered[0] <= number <= numbered[-1]}
    body = {number: row for number, row in body.items() if row != header}
    table = pd.DataFrame(list(body.values()), index=list(body), dtype="str").fillna("")
    if table.shape[1] >= min(DEFAULT_YEAR_BY_HOURS) > len(table):
        return _lux(_sensor_row(table, column), "value")
    _check_count(len(table), f"rows {numbered[0]} to {numbered[-1]} hold")
    _check_dates(table)
    return _lux(_sensor_column(table, header, column), "row")


def _filled_rows(grid: Grid) -> Rows:
    rows = enumerate(grid, start=1)
    return {number: _split_at_spaces(row) for number, row in rows if any(row) and row[0][:1] != "#"}


def _split_at_spaces(row: list[str]) -> list[str]:
    """Radiance and Daysim put spaces between their numbers."""
    words = row[0].split()
    is_spaced = len(row) == 1 and len(words) > 1 and not _SPACED_THOUSANDS.fullmatch(row[0])
    return words if is_spaced and all(map(is_number, words)) else row


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _regular_rows(rows: Rows) -> int:
    """The right delimiter gives the most rows of numbers that are equally wide."""
    widths = Counter(
        len(row)
        for row in rows.values()
        if _has_number(row) and not _OTHER_DELIMITER.search("".join(row))
    )
    return max(widths.values(), default=0)


def _check_count(count: int, where: str) -> None:
    if count not in DEFAULT_YEAR_BY_HOURS:
        raise UserError(
            f"{where} {count:,} hours. A year needs 8,760, or 8,784 if it is a leap year: "
            "every hour from 1 January, nights included, and no totals."
        )


def _check_dates(table: pd.DataFrame) -> None:
    for _, cells in table.items():
        if re.match(_ISO_DATE, cells.iloc[0]):
            # Noon is on the same date whether an hour is named by its start or by its end.
            noons = slice(DAY_H // 2, None, DAY_H)
            due = Year.lasting(len(table), "UTC").hour_starts[noons].strftime("%m-%d")
            wrong = cells.iloc[noons].str.extract(_ISO_DATE)[0] != due.to_numpy()
            if wrong.any():
                row = int(wrong.index[wrong][0])
                raise UserError(
                    f"row {row}: {cells[row]!r} is out of order. Sort the hours from 1 January."
                )


def _sensor_row(table: pd.DataFrame, choice: str | None) -> "pd.Series[str]":
    """Honeybee writes a row for each sensor."""
    places = [str(place) for place in range(1, len(table) + 1)]
    if choice is None and len(table) == 1:
        choice = "1"
    if choice not in places:
        raise UserError(f"Each row is a sensor. Pick one with --sensor 1 to {len(table)}.")
    cells = table.iloc[places.index(choice)].set_axis(range(1, table.shape[1] + 1))
    numbered = cells.index[cells.map(is_number)]
    cells = cells.loc[min(numbered, default=1) : max(numbered, default=0)]
    _check_count(len(cells), "the sensor's row holds")
    return cells


def _sensor_column(table: pd.DataFrame, header: list[str], choice: str | None) -> "pd.Series[str]":
    headings = dict(enumerate(header)) if len(header) == table.shape[1] else {}
    sensors = [
        place
        for place in range(table.shape[1])
        if table[place].map(is_number).mean() > 0.5 and not _tells_time(table[place])
    ]
    if choice is not None:
        named = [at for at in sensors if headings.get(at, "").casefold() == choice.casefold()]
        picked = named or [at for at in sensors if str(at + 1) == choice]
    elif len(header) == 1 and len(sensors) == table.shape[1] == 2 and table[1].str.isdigit().all():
        # One heading over two columns: the comma marks decimals.
        return table[0] + "," + table[1]
    else:
        picked = sensors
    if len(picked) == 1:
        return table[picked[0]]
    if not sensors:
        raise UserError("No column holds lux values.")
    listed = ", ".join(f"{at + 1} {headings.get(at, '')}".strip() for at in sensors[:12])
    raise UserError(
        f"row {table.index[0]}: the columns that could hold the work area's lux are {listed}"
        f"{', ...' if sensors[12:] else ''}. Pick one with --sensor, by number or heading."
    )


def _tells_time(cells: "pd.Series[str]") -> bool:
    """Whether the column is the year, month, day or hour, or counts the rows."""
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(np.float64)
    starts = Year.lasting(len(values), "UTC").hour_starts
    counts = (starts.month, starts.day, starts.day_of_year, starts.hour, np.arange(len(values)))
    # An hour is named by its start, its middle or its end.
    is_count = any((values == count + late).all() for count in counts for late in (0, 0.5, 1))
    is_year = 1900 < values[0] < 2100 and (values == values[0]).all()
    return bool(is_count or (is_year and cells.name == 0 and values[0] % 100))


def _lux(cells: "pd.Series[str]", position: str) -> Floats:
    lux = read_numbers(cells.rename("the daylight"))
    bad = ~lux.between(0, MOST_LUX)
    if bad.any():
        at = int(bad.index[bad][0])
        raise UserError(
            f"{position} {at}: the daylight is {repr(cells[at]) if cells[at] else 'missing'}. "
            f"Write a number of lux from 0 to {MOST_LUX:,}."
        )
    return np.asarray(lux, np.float64)
