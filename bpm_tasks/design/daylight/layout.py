"""Where a table's titles, headings and time steps are."""

import re
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Codes
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import is_number
from bpm_tasks.design.daylight.cells import Cells, spread
from bpm_tasks.design.daylight.timeline import COMMON_YEAR_H

_MOST_MARGIN_ROWS = 200


class Layout(NamedTuple):
    cells: Cells  # Turned so that time runs down the rows.
    titles: list[str]  # Those of a table that was turned.
    above: list[list[str]]  # Any other titles, and then the headings.
    rows: Codes
    numeric: list[int]
    textual: list[int]


def find_layout(cells: Cells, step_counts: set[int]) -> Layout:
    """`step_counts` are the numbers of values that a sensor can have with no dates."""
    height, width = cells.shape
    titles: list[str] = []
    if height and (
        len(cells.row(height // 2)) in step_counts or height < min(width, COMMON_YEAR_H)
    ):
        while len(titles) < height - 1 and len(title := cells.row(len(titles))) < width / 10:
            titles.append(" ".join(title))
        cells = cells.transposed(from_row=len(titles))
    rows = _step_rows(cells)
    if len(rows) - 1 in step_counts and _counts_columns(cells.row(rows[0])):
        rows = rows[1:]
    above = [cells.row(row) for row in range(rows[0])]
    if not cells.is_transposed:
        rows = _without_remarks(cells, rows, above)
        _check_widths(cells, rows, len(above[-1]) if above else 0)
    numeric: list[int] = []
    textual: list[int] = []
    sample = rows[spread(len(rows))]
    for column in range(cells.shape[1]):
        if filled := [cell for cell in cells.column(sample, column) if cell]:
            # A sensor with n/a all night still counts, or those after it would change numbers.
            (numeric if 5 * sum(map(is_number, filled)) > len(filled) else textual).append(column)
    return Layout(cells, titles, above, rows, numeric, textual)


def _step_rows(cells: Cells) -> Codes:
    """From the first to the last row that has a number, and begins as most rows do."""
    height = cells.shape[0]
    sample = (cells.row(row) for row in spread(height)[::7])
    starts = [_start(row) for row in sample if any(map(is_number, row))]
    if starts:
        place, kind = max(starts, key=starts.count)

        def is_step(row: int) -> bool:
            return _kind(cells.text(row, place)) == kind and any(map(is_number, cells.row(row)))

        first = next(filter(is_step, range(height)[:_MOST_MARGIN_ROWS]), None)
        last = next(filter(is_step, range(height)[::-1][:_MOST_MARGIN_ROWS]), height - 1)
        if first is not None:
            return np.arange(first, last + 1)
    raise UserError("There are no numbers. Give a year of hourly lux values, or an EPW file.")


def _start(row: list[str]) -> tuple[int, str]:
    """The place and kind of a row's first filled cell."""
    return next((place, _kind(cell)) for place, cell in enumerate(row) if cell)


def _kind(cell: str) -> str:
    if is_number(cell):
        return "number"
    return "date" if re.search(r"\d", cell) else "word" if cell else "empty"


def _counts_columns(row: list[str]) -> bool:
    """pandas numbers the columns that have no names."""
    counts = ([str(first + place) for place in range(len(row))] for first in (0, 1))
    return len(row) > 1 and row in counts


def _without_remarks(cells: Cells, rows: Codes, above: list[list[str]]) -> Codes:
    """Leaves out comments, and the header where it is repeated."""
    header = above[-1] if above else [None]
    return rows[
        [
            not (
                (cell[:1] == "#" and re.match("#(?![A-Z/0]+[!?]?$)", cell))
                or (cell == header[0] and cells.row(row) == header)
            )
            for row, cell in zip(rows, cells.column(rows, 0), strict=True)
        ]
    ]


def _check_widths(cells: Cells, rows: Codes, header_width: int) -> None:
    """A comma inside a number would move the cells after it into other columns."""
    usual = int(np.quantile(cells.widths[rows], 0.25, method="lower"))
    width = max(usual, header_width)
    for row in rows[cells.widths[rows] > width]:
        if is_number(cells.text(row, width)):
            raise UserError(
                f"{cells.where(row, 0)}: there are more cells than the {width} of other rows. "
                "Write numbers with a decimal point, and no mark between thousands."
            )
