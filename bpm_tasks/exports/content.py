"""From a path or bytes to text, whatever kind of file it is."""

import os
from pathlib import Path

from bpm_tasks._util.text import decode
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.limits import MAX_EXPORT_BYTES, check_size
from bpm_tasks.exports.workbook import workbook_text

_NATIVE_SIGNATURE = b"HOBO\x88"
ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def load_text(source: str | os.PathLike[str] | bytes) -> str:
    """The file's table as delimited text whose lines end in a line feed."""
    content = source if isinstance(source, bytes) else _read(Path(source))
    check_size(len(content), MAX_EXPORT_BYTES, "bytes")
    if content.startswith(_NATIVE_SIGNATURE):
        raise ExportError(
            "native_file",
            "This is a native .hobo file, not an export. Open it in HOBOware, "
            "choose File > Export Table Data, and use the CSV.",
        )
    if content.startswith(_OLD_EXCEL_SIGNATURE):
        raise ExportError(
            "not_an_export",
            "This is an old (.xls) or password-protected Office file. Save it as .xlsx or CSV.",
        )
    text = workbook_text(content) if content.startswith(ZIP_SIGNATURE) else text_of(content)
    text = text.rstrip("\0\x1a")  # a copy's reserved space; DOS's end mark
    if not text or text.isspace():
        raise ExportError("empty", "The file is empty. Copy or export it again.")
    if "\0" in text and "\0" * 4 in text:
        raise damaged("a stretch of it is overwritten with zeros")
    return text if "\n" in text else text.replace("\r", "\n")


def _read(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_size(size, MAX_EXPORT_BYTES, "bytes")
        with path.open("rb") as file:
            return file.read(size or MAX_EXPORT_BYTES + 1)  # a pipe states no size
    except OSError as error:
        raise ExportError(
            "unreadable",
            f"The file cannot be read: {error.strerror}. Check its path and permissions.",
        ) from error


def text_of(content: bytes) -> str:
    text = decode(content)
    if text is None:
        raise ExportError(
            "not_an_export",
            "The file is neither text nor an .xlsx workbook. Export the logger's data as CSV.",
        )
    return text
