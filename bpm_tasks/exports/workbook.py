"""An .xlsx workbook as the text that a CSV export would hold."""

import csv
import io
import zipfile
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from bpm_tasks._util.workbooks import BROKEN_ZIP, limit_passed
from bpm_tasks.exports.columns import has_channel
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.limits import too_large
from bpm_tasks.exports.preamble import HEAD_LINES, is_header, is_stamp_heading, stated_serial

_EXCEL_EPOCH = datetime(1899, 12, 30)
_BROKEN = (CalamineError, *BROKEN_ZIP)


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
        if limit := limit_passed(archive):
            raise too_large(limit)
