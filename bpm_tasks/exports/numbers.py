"""Readings as numbers, whichever marks the file uses for decimals and thousands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags
from bpm_tasks._util.numbers import decimal_marks
from bpm_tasks.exports.cells import Cells, take
from bpm_tasks.exports.columns import Column
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.grid import Grid
from bpm_tasks.exports.limits import MAX_LUX
from bpm_tasks.exports.preamble import Preamble
from bpm_tasks.exports.words import fold, is_word

SENSOR_ERRORS = (-888.88, -888.9, -888.0)
_MAX_DECIMALS = 6  # a workbook's further digits are floating-point noise


@dataclass(frozen=True)
class Readings:
    """A column's values (lux, or 0 and 1) at the rows marked in `rows`."""

    rows: Flags
    values: NDArray[np.float64]
    resolution: float


def marks_of_shape(shape: str) -> set[str]:
    """The decimal marks under which cells of this shape can be numbers."""
    return decimal_marks(shape.replace("0", "1"))  # Thousands never follow a leading zero.


def read_numbers(
    grid: Grid, column: Column, stamped: Flags, preamble: Preamble, notes: list[str]
) -> Readings:
    """The column's readings in the stamped rows. Anything but a number or a blank is refused."""
    cells = grid.column(column.index)

    def refuse(rows: Flags, problem: str) -> None:
        if rows.any():
            raise damaged(
                f"line {grid.line(rows)} has {cells.text(rows.argmax())[:40]!r} "
                f"under {column.heading!r}, which {problem}"
            )

    rows = stamped & cells.where([not is_word("no_value", fold(s)) for s in cells.shapes])
    used = [cells.shapes[code] for code in np.flatnonzero(np.bincount(cells.codes[rows]))]
    mark = decimal_mark(used, preamble.sample, preamble.delimiter, column.heading)
    unreadable = cells.where([mark not in marks_of_shape(shape) for shape in cells.shapes])
    refuse(rows & unreadable, "is not a number like the others; cells may have shifted")
    values = np.zeros(len(rows))
    values[rows] = to_floats(cells, rows, used, mark)
    if (failed := np.isin(values, SENSOR_ERRORS)).any():
        notes.append(f"{failed.sum()} sensor errors (-888.88) were left out.")
        rows &= ~failed
    if column.quantity != "illuminance":
        refuse(rows & (values != 0) & (values != 1), "is not a state (0 or 1)")
        return Readings(rows, values[rows], 0.0)
    limit = MAX_LUX / column.lux_per_unit
    refuse(rows & ((values < 0) | (values > limit)), f"is outside 0 to {MAX_LUX:,} lux")
    resolution = last_digit(used, mark) * column.lux_per_unit
    return Readings(rows, values[rows] * column.lux_per_unit, resolution)


def last_digit(shapes: list[str], mark: str) -> float:
    """What the last printed digit is worth."""
    decimals = [len(digits) for shape in shapes for digits in re.findall(f"[{mark}](0*)", shape)]
    return float(10.0 ** -min(max(decimals, default=0), _MAX_DECIMALS))


def decimal_mark(shapes: list[str], sample: list[list[str]], delimiter: str, heading: str) -> str:
    """That of a column with these shapes. `sample` has some whole rows."""
    if proven := _proven_marks(map(marks_of_shape, shapes)):
        return max(proven)
    doubtful = [shape for shape in shapes if marks_of_shape(shape) and re.search("[.,]", shape)]
    if not doubtful:
        return "."
    # `1,234` alone could be either, so ask the other columns.
    others = _proven_marks(decimal_marks(cell) for row in sample for cell in row)
    if len(others) == 1:
        return others.pop()
    if delimiter == ",":
        return "."
    raise ExportError(
        "ambiguous_number",
        f"Numbers under {heading!r} are written like {doubtful[0].replace('0', '1')}, "
        "and nothing shows whether that mark is for decimals or thousands. "
        "Export the file again without a thousands separator.",
    )


def _proven_marks(possible: Iterable[set[str]]) -> set[str]:
    return {marks.pop() for marks in possible if len(marks) == 1}


def to_floats(cells: Cells, rows: Flags, shapes: list[str], mark: str) -> NDArray[np.float64]:
    if not shapes:
        return np.zeros(0)
    texts = take(cells.texts, np.flatnonzero(rows))
    for padding in set("".join(shapes)) - set(f"0eE+-{mark}"):
        texts = pc.replace_substring(texts, padding, "")
    if mark != ".":
        texts = pc.replace_substring(texts, mark, ".")
    return np.frombuffer(texts.cast(pa.float64()).buffers()[1], np.float64, len(texts))
