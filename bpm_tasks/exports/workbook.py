"""An .xlsx workbook as the text that a CSV export would hold."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from bpm_tasks.exports.columns import has_channel
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, check_size
from bpm_tasks.exports.preamble import HEAD_LINES, is_header, is_stamp_heading, stated_serial

_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)(\d{1,9})["']""")
_EXCEL_EPOCH = datetime(1899, 12, 30)
_CHUNK_BYTES = 2**20
_BROKEN = (zipfile.BadZipFile, zlib.error, CalamineError, EOFError, ValueError, RuntimeError)


def read_sheets(content: bytes) -> dict[str, list[list[Any]]]:
    try:
        _check_unpacked_size(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in workbook.sheet_names
        }
    except _BROKEN as error:
        raise damaged("the workbook is cut off or corrupt") from error


def tab_separated(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def workbook_text(content: bytes) -> str:
    """The sheet of readings, tab-separated, below the serial number from the other sheets."""
    sheets = read_sheets(content)
    headers = {name: _header(rows) for name, rows in sheets.items()}
    with_readings = [name for name, header in headers.items() if header]
    with_channels = [name for name in with_readings if has_channel(headers[name])]
    if len(with_channels) > 1:
        raise ExportError(
            "duplicate_channel",
            f"Several sheets hold readings ({', '.join(with_channels)}). "
            "Save each as a file of its own.",
        )
    chosen = (with_channels or with_readings or [*sheets, ""])[0]
    rows = sheets.get(chosen, [])
    if header := headers.get(chosen):
        _convert_day_numbers(rows, [*map(is_stamp_heading, header)].index(True))
    serials = {
        serial for name, other in sheets.items() if name != chosen for serial in _serials(other)
    }
    return (f"Serial Number:{serials.pop()}\n" if len(serials) == 1 else "") + tab_separated(rows)


def _convert_day_numbers(rows: list[list[Any]], column: int) -> None:
    """A date whose cell has lost its format is a number of days."""
    for row in rows:
        if isinstance(days := row[column], int | float) and 30_000 < days < 70_000:
            row[column] = _EXCEL_EPOCH + timedelta(seconds=round(days * 86_400))


def _header(rows: Sequence[Sequence[object]]) -> list[str]:
    texts = ([str(cell) for cell in row] for row in rows[:HEAD_LINES])
    return next(filter(is_header, texts), [])


def _serials(rows: Sequence[Sequence[object]]) -> list[str]:
    lines = (" ".join(map(str, row)) for row in rows[:HEAD_LINES])
    return [serial for line in lines if (serial := stated_serial(line))]


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise ExportError(
                "not_an_export",
                "This is a zip archive, not an .xlsx workbook. Unpack it, or save it as CSV.",
            )
        parts = archive.infolist()
        check_size(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes unpacked")
        cells = 0
        for part in parts:
            with archive.open(part) as stream:
                cells += _rectangle_cells(stream)
        check_size(cells, MAX_WORKBOOK_CELLS, "cells, counting the empty ones between")


def _rectangle_cells(part: IO[bytes]) -> int:
    """A sheet is loaded as a full rectangle, so one far-off cell can cost gigabytes."""
    width = height = 0
    overlap = b""
    while chunk := part.read(_CHUNK_BYTES):
        if references := _CELL_REFERENCE.findall(overlap + chunk):
            columns, rows = zip(*references, strict=True)
            width = max(width, *map(_column_number, set(columns)))
            height = max(height, *map(int, set(rows)))
        overlap = chunk[-32:]
    return width * height


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[:-5:-1]))
