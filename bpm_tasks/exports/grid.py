"""The rows below the header, cut into cells.

Rows differ in width (trailing Details, Excel's trimming, a cut-off line), which Arrow's CSV
reader hands to Python one row at a time. So the separators are found with NumPy.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags, Integers
from bpm_tasks.exports.cells import Cells, strings, take
from bpm_tasks.exports.limits import MAX_CELLS, MAX_LINE_BYTES, MAX_ROWS, check_size

_LINE_FEED, _QUOTE = ord("\n"), ord('"')


class Grid:
    """Delimited text, by column. A row that is too short has blanks."""

    def __init__(self, body: str, delimiter: str, first_line: int) -> None:
        self.ends_in_newline = not body or body.endswith(("\n", "\r"))
        self.delimiter = delimiter
        self.first_line = first_line
        # The first piece is the blank that stands in for a missing cell.
        content = b"\n" + body.encode() + (b"\n" if body and body[-1] != "\n" else b"")
        octets = np.frombuffer(content, np.uint8)
        separators = _separators(octets, ord(delimiter), quoted='"' in body)
        line_ends = np.flatnonzero(octets[separators] == _LINE_FEED)
        longest = np.diff(separators[line_ends]).max(initial=0)
        check_size(int(longest), MAX_LINE_BYTES, "bytes in a line")
        self._pieces = strings(np.concatenate(([0], separators + 1)), content)
        self._starts = line_ends[:-1] + 1
        self.widths: Integers = np.diff(line_ends)

    def __len__(self) -> int:
        return len(self.widths)

    def column(self, index: int, span: int = 1) -> Cells:
        return Cells.of(self.texts(index, span))

    def texts(self, index: int, span: int = 1) -> pa.Array:
        """Column `index`, joined with the `span - 1` columns after it."""
        wanted = index + np.arange(span)
        indices = np.where(wanted < self.widths[:, None], self._starts[:, None] + wanted, 0)
        pieces = take(self._pieces, indices.ravel())
        _, offsets, content = pieces.buffers()
        bounds = np.frombuffer(offsets, np.int64, len(pieces) + 1)[::span].copy()
        return pc.ascii_trim(strings(bounds, content), f' \t\r\n"{self.delimiter}')

    def row(self, row: int | np.integer) -> list[str]:
        """One row's cells as written, quotes included."""
        pieces = self._pieces.slice(int(self._starts[row]), int(self.widths[row]))
        return [piece[:-1].rstrip("\r") for piece in pieces.to_pylist()]

    def line(self, rows: Flags) -> int:
        """The file's line number of the first marked row."""
        return self.first_line + int(rows.argmax())

    def drop_last_row(self) -> None:
        self._starts, self.widths = self._starts[:-1], self.widths[:-1]


def _separators(octets: NDArray[np.uint8], delimiter: int, quoted: bool) -> Integers:
    marks = octets == _LINE_FEED
    check_size(int(np.count_nonzero(marks)), MAX_ROWS, "rows")
    marks |= octets == delimiter
    check_size(int(np.count_nonzero(marks)), MAX_CELLS, "cells")
    separators = np.flatnonzero(marks)
    if not quoted:
        return separators
    # Quotes are paired within a line, so that a stray one cannot swallow the rows after it.
    odd = np.logical_xor.accumulate(octets == _QUOTE)[separators]
    ends_line = octets[separators] == _LINE_FEED
    odd_at_line_start = odd[ends_line][np.cumsum(ends_line, dtype=np.int32) - 1]
    return separators[np.flatnonzero(odd == odd_at_line_start)]
