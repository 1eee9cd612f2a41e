"""The cells of a table that may have millions. They stay text until a column is asked for."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import DELIMITERS, cell_text, grids, is_number, read_numbers

SPACES = " "
_BATCH_CELLS = 20_000  # Python's strings take several times the memory of Arrow's.
_SAMPLED_ROWS, _SAMPLED_CELLS = 60, 20
_SEMICOLON = pa.scalar(";", pa.large_string())
_OTHER_DELIMITER = re.compile(r"[;\t|]")


@dataclass(frozen=True)
class Cells:
    """Rows and columns count from 0, and the empty rows are gone."""

    texts: pa.Array  # Row after row.
    starts: Codes
    widths: Codes
    line_numbers: Codes
    delimiter: str
    is_transposed: bool = False

    @classmethod
    def of(cls, rows: Iterable[list[str]], delimiter: str = "") -> Self:
        batches, batch, width_by_line = [], [], {}
        for number, row in enumerate(rows, start=1):
            if any(map(str.strip, row)):
                width_by_line[number] = len(row)
                batch += row
            if len(batch) > _BATCH_CELLS:
                batches.append(pa.array(batch, pa.large_string()))
                batch.clear()
        texts = pa.concat_arrays([*batches, pa.array(batch, pa.large_string())])
        line_numbers, widths = np.array(list(width_by_line.items()), np.intp).reshape(-1, 2).T
        return cls(texts, widths.cumsum() - widths, widths, line_numbers, delimiter)

    def transposed(self, from_row: int) -> Self:
        rows = self.starts[from_row:], self.widths[from_row:], self.line_numbers[from_row:]
        return type(self)(self.texts, *rows, self.delimiter, is_transposed=True)

    @cached_property
    def shape(self) -> tuple[int, int]:
        shape = len(self.widths), int(self.widths.max(initial=0))
        return shape[::-1] if self.is_transposed else shape

    def row(self, row: int) -> list[str]:
        """Without the empty cells at its end."""
        cells = list(map(cell_text, self._take(row, np.arange(self.shape[1])).to_pylist()))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def text(self, row: int, column: int) -> str:
        return self.column(np.array([row]), column)[0]

    def column(self, rows: Codes, column: int) -> list[str]:
        return list(map(cell_text, self._take(rows, column).to_pylist()))

    def numbers(self, rows: Codes, column: int, name: str) -> Floats:
        """NaN where a cell holds none."""
        texts = self._take(rows, column)
        as_one_list = pa.LargeListArray.from_arrays([0, len(texts)], texts)
        written = f";{pc.binary_join(as_one_list, _SEMICOLON)[0].as_py()};"
        if _may_have_thousands_points(written):
            row = rows[pc.index(pc.match_substring(texts, "."), True).as_py()]
            raise UserError(
                f"{self.where(row, column)}: {name} is {self.text(row, column)!r}, where the point "
                "may mark decimals or thousands. Write the numbers with no mark between thousands."
            )
        # Plain numbers skip `read_numbers`, which would take a minute over a grid.
        has_commas = _has_plain_decimal_commas(written)
        try:
            plain = pc.replace_substring(texts, ",", ".") if has_commas else texts
            return np.asarray(plain.cast(pa.float64()))
        except pa.ArrowInvalid:
            encoded = texts.dictionary_encode()
        codes = encoded.indices.to_numpy()
        first_rows = rows[np.unique(codes, return_index=True)[1]]
        lines = self.line_numbers[
            np.full_like(first_rows, column) if self.is_transposed else first_rows
        ]
        distinct = pd.Series(encoded.dictionary.to_pylist(), lines, "str", name)
        if not distinct.str.isascii().all():
            distinct = distinct.map(cell_text)
        return np.asarray(read_numbers(distinct).to_numpy(np.float64)[codes])

    def where(self, row: int, column: int) -> str:
        """The cell's place, as the user sees it in the file."""
        if self.is_transposed:
            return f"row {self.line_numbers[column]}, value {row + 1}"
        return f"row {self.line_numbers[row]}"

    def _take(self, rows: Codes | int, columns: Codes | int) -> pa.Array:
        lines, places = (columns, rows) if self.is_transposed else (rows, columns)
        indices = pa.array(self.starts[lines] + places, mask=places >= self.widths[lines])
        return pc.utf8_trim_whitespace(self.texts.take(indices).fill_null(""))


def _has_plain_decimal_commas(column: str) -> bool:
    return "." not in column and bool(re.search(r",(\d\d?|\d{4,});", column))


def _may_have_thousands_points(column: str) -> bool:
    """Whether whole numbers such as 950 lie among others that are all like 1.234."""
    has_decimals = re.search(r"\.(?!\d{3};)|;0\.|\d{4}", column) if "." in column else True
    return not has_decimals and "," not in column and bool(re.search(r";\d{3};", column))


def split_workbook(content: bytes) -> Cells:
    """The sheet with the longest columns or rows of numbers."""
    return Cells.of(max(grids(content), key=lambda sheet: max(_regular_rows(sheet)), default=[]))


def split_text(text: str) -> Cells:
    lines = text.splitlines()
    sample = [lines[at] for at in spread(len(lines))]
    scores = {each: _score(sample, each) for each in DELIMITERS + SPACES}
    delimiter = max(scores, key=lambda each: scores[each][0])
    if scores[delimiter][1] == 1:
        delimiter = ";"  # In a lone column, a comma is part of a number.
    try:
        return Cells.of(_split(lines, delimiter), delimiter)
    except csv.Error:
        raise UserError("A quotation mark is never closed. Remove it.") from None


def spread(count: int) -> Codes:
    """Some places from 0 to `count`, in no rhythm that could meet only the nights."""
    golden_ratio = (5**0.5 - 1) / 2
    places = (np.arange(1, _SAMPLED_ROWS + 1) * golden_ratio % 1 * count).astype(np.intp)
    return np.unique(places[places < count])


def _split(lines: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == SPACES:
        return (line.split() for line in lines)
    if not any('"' in line for line in lines):
        return (line.split(delimiter) for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _score(lines: Sequence[str], delimiter: str) -> tuple[int, int]:
    try:
        return _regular_rows(_split(lines, delimiter))
    except csv.Error:
        return 0, 0


def _regular_rows(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The most rows of numbers that are equally wide, and that width. The right split has most."""
    widths = Counter(len(row) for row in rows if _is_split_right(row[:_SAMPLED_CELLS]))
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _is_split_right(cells: list[str]) -> bool:
    others = [cell for cell in map(cell_text, cells) if not is_number(cell)]
    return len(others) < len(cells) and not any(map(_holds_several_cells, others))


def _holds_several_cells(cell: str) -> bool:
    words = cell.split()
    return bool(_OTHER_DELIMITER.search(cell)) or (len(words) > 1 and all(map(is_number, words)))
