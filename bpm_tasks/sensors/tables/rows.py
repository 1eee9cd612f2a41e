"""A table's rows as text, some megabytes at a time, from CSV, a workbook or Parquet."""

import io
import itertools
from collections.abc import Iterator
from typing import IO, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bpm_tasks._util.arrays import Flags
from bpm_tasks._util.buffers import size_of
from bpm_tasks.exports.content import ZIP_SIGNATURE, text_of
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.grid import Grid
from bpm_tasks.exports.limits import MAX_EXPORT_BYTES, MAX_LINE_BYTES, check_size
from bpm_tasks.exports.preamble import HEAD_LINES
from bpm_tasks.exports.workbook import read_sheets, tab_separated
from bpm_tasks.sensors.tables.layout import MAX_COLUMNS, Layout, find_layout
from bpm_tasks.sensors.tables.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS

BLOCK_BYTES = 4 * 2**20
_CELLS_AT_ONCE = 500_000
_PARQUET_SIGNATURE = b"PAR1"


class Batch(Protocol):
    """Some rows in a row."""

    first_line: int

    def __len__(self) -> int: ...
    def texts(self, index: int) -> pa.Array: ...
    def line(self, rows: Flags) -> int: ...


class Rows(NamedTuple):
    layout: Layout
    batches: Iterator[Batch]


def open_rows(file: IO[bytes], time_heading: str = "") -> Rows:
    check_size(size := size_of(file), MAX_TABLE_BYTES, "bytes")
    signature = file.read(4)
    file.seek(0)
    if signature == _PARQUET_SIGNATURE:
        return _parquet_rows(file)
    if signature == ZIP_SIGNATURE:
        check_size(size, MAX_EXPORT_BYTES, "bytes, as a workbook")
        file = io.BytesIO(_sheet_text(file.read(), time_heading).encode())
    blocks = _whole_lines(file, is_utf16=b"\0" in signature)
    first = next(blocks, "")
    lines = first.split("\n", HEAD_LINES)
    layout = find_layout(lines[:HEAD_LINES], time_heading)
    if layout is None:
        raise ExportError(
            "not_an_export",
            f"No column of dates and times was found in its first {HEAD_LINES} lines."
            if first.strip()
            else "The file is empty. Copy or export it again.",
        )
    if "\0" in layout.text_above:
        raise ExportError("damaged", "Its header is overwritten with zero bytes. Export it again.")
    body = "\n".join(lines[layout.lines_above :])
    return Rows(layout, _grids(itertools.chain([body], blocks), layout))


def _whole_lines(file: IO[bytes], is_utf16: bool) -> Iterator[str]:
    unfinished = ""
    while block := file.read(BLOCK_BYTES):
        block += file.readline(MAX_LINE_BYTES)
        text = unfinished + text_of(block + file.read(len(block) % 2 * is_utf16))
        text = text if "\n" in text else text.replace("\r", "\n")
        is_last = len(block) < BLOCK_BYTES
        end = len(text) if is_last else text.rfind("\n") + 1
        check_size(len(unfinished := text[end:]), MAX_LINE_BYTES, "bytes in a line")
        yield text[:end].rstrip("\0\x1a")
    if unfinished:
        yield unfinished


def _grids(blocks: Iterator[str], layout: Layout) -> Iterator[Grid]:
    line, width = layout.lines_above + 1, len(layout.headings)
    for block in filter(None, blocks):
        if (at := block.find("\0")) >= 0:
            line += block.count("\n", 0, at)
            raise ExportError(
                "damaged",
                f"Line {line} is overwritten with zero bytes, as after a power cut. Delete it.",
            )
        grid = Grid(block, layout.delimiter, line)
        line += len(grid)
        if not grid.ends_in_newline and grid.widths[-1] < width:
            grid.drop_last_row()  # The system was still writing it.
        if (grid.widths > width).any() and (shifted := is_filled(grid.texts(width))).any():
            raise ExportError(
                "damaged",
                f"Line {grid.line(shifted)} has more cells than the table's {width} columns. "
                "Put quotes around a value that holds the separator, such as a decimal comma.",
            )
        if len(grid):
            yield grid


def is_filled(texts: pa.Array) -> Flags:
    return np.asarray(pc.binary_length(texts)) > 0


def _sheet_text(content: bytes, time_heading: str) -> str:
    sheets = read_sheets(content)
    layouts = {
        name: find_layout(tab_separated(rows[:HEAD_LINES]).split("\n"), time_heading)
        for name, rows in sheets.items()
    }
    timed = {name: layout for name, layout in layouts.items() if layout}
    # A sheet of notes may hold a date or two.
    most = max((len(layout.sample) for layout in timed.values()), default=0)
    names = [name for name, layout in timed.items() if len(layout.sample) >= min(most, 5)]
    if len(names) > 1:
        raise ExportError(
            "duplicate_channel",
            f"Several sheets hold readings ({', '.join(names)}). Save each as a file of its own.",
        )
    return tab_separated([[*map(_as_typed, row)] for row in sheets[names[0]]] if names else [["-"]])


def _as_typed(cell: object) -> object:
    """A workbook holds every number as a float, so room 210 arrives as 210.0."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else f"{cell:.10f}"
    return cell.replace("\n", " ") if isinstance(cell, str) else cell


class _ParquetBatch:
    def __init__(self, batch: pa.RecordBatch, first_line: int) -> None:
        self._batch, self.first_line = batch, first_line

    def __len__(self) -> int:
        return int(self._batch.num_rows)

    def texts(self, index: int) -> pa.Array:
        column = self._batch.column(index)
        if pa.types.is_timestamp(column.type) and column.type.tz:
            column = pc.floor_temporal(column.cast(pa.timestamp("ns", "UTC")), unit="millisecond")
            column = column.cast(pa.timestamp("ms", "UTC")).cast(pa.int64())
        try:
            texts = column.cast(pa.large_string())
        except pa.ArrowException:  # Such as a sensor's attributes, or a UUID's bytes.
            texts = pa.array(map(str, column.to_pylist()), pa.large_string())
        return pc.utf8_trim_whitespace(texts.fill_null(""))

    def line(self, rows: Flags) -> int:
        return self.first_line + int(rows.argmax())


def _parquet_rows(file: IO[bytes]) -> Rows:
    def batches(rows_at_once: int) -> Iterator[_ParquetBatch]:
        line = 1
        try:
            for batch in parquet.iter_batches(rows_at_once):
                yield _ParquetBatch(batch, line)
                line += batch.num_rows
        except (pa.ArrowException, OSError) as error:
            raise cut_off from error

    cut_off = ExportError("damaged", "The Parquet file is cut off or corrupt. Export it again.")
    try:
        parquet = pq.ParquetFile(file, pre_buffer=False, buffer_size=BLOCK_BYTES)
    except (pa.ArrowException, OSError) as error:
        raise cut_off from error
    headings = [name.replace("\0", "") for name in parquet.schema_arrow.names]
    check_size(parquet.metadata.num_rows, MAX_TABLE_ROWS, "rows")
    check_size(len(headings), MAX_COLUMNS, "columns")
    sample = [
        list(row)
        for head in itertools.islice(batches(HEAD_LINES), 1)
        for row in zip(*(head.texts(at).to_pylist() for at in range(len(headings))), strict=True)
    ]
    return Rows(Layout(headings, sample), batches(_CELLS_AT_ONCE // max(len(headings), 1)))
