"""A user's small table, from CSV or a workbook, however a spreadsheet or a person saved it."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.names import name_key
from bpm_tasks._util.numbers import NUMBER_BY_DECIMAL_MARK, decimal_marks
from bpm_tasks._util.text import decode
from bpm_tasks._util.workbooks import BROKEN_ZIP, limit_passed

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_UNREADABLE = (
    "The table cannot be read: it is damaged, locked or another kind of file. "
    "Save it as CSV or xlsx."
)
_PLAIN = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000, *range(0xFF01, 0xFF5F))
}

Grid = list[list[str]]


def read_table(data: bytes, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """The cells under the header as stripped text, indexed by the file's row numbers (from 1).

    The header is the first row, on any sheet, that has the `required` names. Those and the
    `optional` ones match whatever their case and punctuation, and come back as spelled here.
    Other named columns are kept as they are. Empty rows and repeats of the header are dropped.
    """
    wanted = {name_key(name) for name in required}
    found, grid, header_at = -1, Grid(), 0
    for candidate in grids(data):
        for at, row in enumerate(candidate[:_HEADER_WITHIN_ROWS]):
            matches = len(wanted & {name_key(cell) for cell in row})
            if matches > found and any(row):
                found, grid, header_at = matches, candidate, at
        if found == len(wanted):
            break
    if not grid:
        raise UserError(f"The table is empty. It needs the columns {', '.join(required)}.")

    spelling = {name_key(name): name for name in (*required, *optional)}
    names = [spelling.get(name_key(cell), cell) for cell in grid[header_at]]
    if missing := [name for name in required if name not in names]:
        raise UserError(
            f"row {header_at + 1}: the header has no column {', '.join(missing)}. "
            f"It needs {', '.join(required)}."
        )
    if repeated := [name for name in spelling.values() if names.count(name) > 1]:
        raise UserError(f"row {header_at + 1}: the column {repeated[0]} appears twice. Keep one.")

    numbers, rows, header, width = [], [], grid[header_at], len(names)
    for number, row in enumerate(grid[header_at + 1 :], start=header_at + 2):
        if len(row) > width and any(row[width:]):
            raise UserError(
                f"row {number}: there are more cells than the header's {width}. "
                "Put quotes around a value that holds the separator."
            )
        if any(row) and row != header:
            numbers.append(number)
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
    table = pd.DataFrame(rows, index=numbers, columns=names, dtype="str")
    table = table.loc[:, (table.columns != "") & ~table.columns.duplicated()]
    return table.rename_axis(index="row")


def read_numbers(cells: pd.Series[str]) -> pd.Series[float]:
    """One column of `read_table` as numbers, with NaN where a cell holds none.

    The column as a whole settles whether the decimal mark is a point or a comma. Where it
    cannot, 1.234 has a decimal point and 1,234 is refused.
    """
    text = cells.str.replace("−", "-")
    point, comma = (
        text.str.fullmatch(form.pattern).astype(bool) for form in NUMBER_BY_DECIMAL_MARK.values()
    )
    text = text.str.replace("[\\s'\u2019]", "", regex=True)
    has_point, has_comma = (point & ~comma).any(), (comma & ~point).any()
    unsettled = point & comma & text.str.contains(",")
    if has_point == has_comma and unsettled.any():
        row, cell = next(iter(cells[unsettled.to_numpy()].items()))
        raise UserError(
            f"row {row}: {cells.name} is {cell!r}, where the comma may mark decimals or "
            "thousands. Write it without the comma."
        )
    by_comma = comma & (~point | bool(has_comma and not has_point))
    plain = text.str.replace(",", "").mask(
        by_comma, text.str.replace(".", "").str.replace(",", ".")
    )
    return plain.where(point | comma).astype(float)


def is_number(cell: str) -> bool:
    """Whether `read_numbers` would take the cell for a number."""
    return bool(decimal_marks(cell.replace("−", "-")))


def grids(data: bytes) -> Iterator[Grid]:
    """Each way to see the bytes as rows of cells: one for each sheet, or for each delimiter."""
    return _sheets(data) if data.startswith(WORKBOOK_SIGNATURES) else _delimited(data)


def _sheets(workbook: bytes) -> Iterator[Grid]:
    try:
        _check_size(workbook)
        book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    except (CalamineError, *BROKEN_ZIP) as error:
        raise UserError(_UNREADABLE) from error


def _delimited(data: bytes) -> Iterator[Grid]:
    text = decode(data)
    if text is None:
        raise UserError("This is not a table. Save it as CSV or xlsx.")
    clean = str.strip if text.isascii() else cell_text
    try:
        for delimiter in DELIMITERS:
            lines = io.StringIO(text, newline=None)
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            yield [list(map(clean, row)) for row in reader]
    except csv.Error as error:
        raise UserError(_UNREADABLE) from error


def _check_size(workbook: bytes) -> None:
    is_zip = workbook.startswith(WORKBOOK_SIGNATURES[0])
    if is_zip and (limit := limit_passed(zipfile.ZipFile(io.BytesIO(workbook)))):
        raise UserError(f"The workbook is too large: it has more than {limit}. Save it as CSV.")


def cell_text(cell: object) -> str:
    # A workbook holds every number as a float, so 1 arrives as 1.0.
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    # Numbers and levels may be typed with odd spaces or full-width letters. Other text is kept.
    text = str(cell)
    plain = text if text.isascii() else text.translate(_PLAIN)
    return (plain if plain.isascii() else text).strip()
