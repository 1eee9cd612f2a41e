"""Whether an .xlsx workbook is fit to load. Its library ends the process if memory runs out."""

import re
import zipfile
import zlib
from typing import IO

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_WORKBOOK_CELLS = 8_000_000
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError)

_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)(\d{1,9})["']""")
_CHUNK_BYTES = 2**20


def limit_passed(book: zipfile.ZipFile) -> str | None:
    """In words, such as "8,000,000 cells"."""
    if sum(part.file_size for part in book.infolist()) > MAX_UNPACKED_BYTES:
        return f"{MAX_UNPACKED_BYTES:,} bytes unpacked"
    cells = 0
    for part in book.infolist():
        with book.open(part) as stream:
            cells += _rectangle_cells(stream)
    if cells > MAX_WORKBOOK_CELLS:
        return f"{MAX_WORKBOOK_CELLS:,} cells, counting the empty ones between"
    return None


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
