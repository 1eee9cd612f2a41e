"""The lines above the readings: the title, the header, and how the rows are laid out."""

import csv
import re
from dataclasses import dataclass

from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.limits import MAX_COLUMNS, check_size
from bpm_tasks.exports.model import Dialect
from bpm_tasks.exports.stamps import match_stamp
from bpm_tasks.exports.words import WORDS, fold, is_word

HEAD_LINES = 200
_HEAD_CHARACTERS = 100_000
_DELIMITERS = "\t;,|"
_STAMP_HEADING = re.compile(rf"(?:{WORDS['stamp']}[-_/&. ]*)+(?:stamp)?(?![a-z:])")
_SERIAL = re.compile(rf"{WORDS['serial']}\W*(\d+)")
_TITLE = re.compile(r'(?:t[ií]t|タイトル)[^:]{0,20}: *([^"\t\n]*)', re.IGNORECASE)
# What follows a comma inside a heading that has lost its quotes.
_HEADING_TAIL = re.compile(r"gmt ?[-+]|#\d{4}|sen s/n|lbl:|(?:\W.?|lux|lum/ft.?) ?\((?:lgr|\))")


@dataclass(frozen=True)
class Preamble:
    """How to read the rows. `headings` line up with their cells."""

    lines: list[str]
    """Every line down to the header."""
    delimiter: str
    headings: list[str]
    stamp_column: int
    stamp_span: int
    stamp_heading: str
    sample_lines: list[str]
    """The first rows."""
    title: str | None
    serial: str | None
    dialect: Dialect

    @property
    def sample(self) -> list[list[str]]:
        return [split_line(line, self.delimiter) for line in self.sample_lines]


def is_stamp_heading(cell: str) -> bool:
    return _STAMP_HEADING.match(fold(cell[:80]).lstrip('"')) is not None


def is_header(cells: list[str]) -> bool:
    """Whether these cells name a time column and something else."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return (
        len(filled) > 1 and any(map(is_stamp_heading, filled)) and not any(map(match_stamp, filled))
    )


def stated_serial(line: str) -> str | None:
    match = _SERIAL.search(fold(line))
    return match[1] if match else None


def read_preamble(text: str) -> Preamble:
    """Find the header, and take the layout from the first row below it."""
    lines = text[:_HEAD_CHARACTERS].split("\n", HEAD_LINES)[:HEAD_LINES]
    header: tuple[int, str] | None = None
    for number, line in enumerate(lines):
        if header and (layout := _row_layout(line)):
            break
        if mark := next((d for d in _DELIMITERS if is_header(_headings(line, d))), None):
            header = number, mark
    else:
        layout = None
    if header is None:
        raise ExportError(
            "not_an_export",
            "No header with a date and time column was found, so this is not a HOBO export "
            "or its header was removed. Export the logger's data as CSV, with column headings.",
        )
    number, delimiter = header[0], layout[0] if layout else header[1]
    headings = _headings(lines[number], delimiter)
    check_size(len(headings), MAX_COLUMNS, "columns")
    column, span = layout[1:] if layout else (list(map(is_stamp_heading, headings)).index(True), 1)
    if column >= len(headings) or not is_stamp_heading(headings[column]):
        raise damaged("the header does not line up with the rows")
    row = [cell.strip() for cell in split_line(line, delimiter)] if layout else []
    twin = _twin_stamp(headings, row, column)
    if twin == "same day":
        column += 1
    named = 1 + _count_stamp_headings(headings[column + 1 : column + span])
    if (named, span, len(headings)) == (2, 3, len(row)) and headings[column + 2].isalpha():
        named = 3  # AM or PM has a column of its own, under some other title.
    stamp_heading = " ".join(headings[column : column + named + (twin == "same time")])
    headings[column : column + named] = [""] * span
    above = "\n".join(lines[:number])
    title, serial = _TITLE.search(above), stated_serial(above)
    return Preamble(
        lines=lines[: number + 1],
        delimiter=delimiter,
        headings=headings,
        stamp_column=column,
        stamp_span=span,
        stamp_heading=stamp_heading,
        sample_lines=lines[number + 1 : -1],
        title=title[1].strip(" ,;\r") if title else None,
        serial=serial,
        dialect=_dialect(lines[number], stamp_heading, bool(title), bool(serial)),
    )


def split_line(line: str, delimiter: str) -> list[str]:
    line = line.replace("\r", "").replace("\0", "")
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _headings(line: str, delimiter: str) -> list[str]:
    cells = split_line(line, delimiter)
    if delimiter == "," and sum(cell.count("\t") for cell in cells) > 2:
        return split_line(",".join(cells), "\t")  # Excel cut a tab-separated header at its commas
    if cells and not any(cell.strip(";\t") for cell in cells[1:]):
        cells = split_line(cells[0].rstrip(";"), delimiter)  # Excel took the line for one cell
    headings: list[str] = []
    for cell in cells:
        if headings and delimiter == "," and _HEADING_TAIL.match(fold(cell)):
            headings[-1] += f", {cell}"
        else:
            headings.append(cell)
    return headings


def _row_layout(line: str) -> tuple[str, int, int] | None:
    """The delimiter, the stamp's first column and its number of cells, if this is a row."""
    for delimiter in _DELIMITERS:
        cells = [cell.strip() for cell in split_line(line, delimiter)[:MAX_COLUMNS]]
        for column, cell in enumerate(cells if len(cells) > 1 else []):
            if match_stamp(cell):
                span = 1
                for following in cells[column + 1 : column + 3]:
                    is_number = re.fullmatch(r"[-+\d.,]*", following)
                    if is_number or not match_stamp(" ".join(cells[column : column + span + 1])):
                        break
                    span += 1
                return delimiter, column, span
    return None


def _twin_stamp(headings: list[str], row: list[str], column: int) -> str | None:
    """What the time's cell shares with the date's, where it holds a whole stamp too.

    Its heading has the zone. A program may have given it any date, such as the day that it ran.
    """
    if min(len(headings), len(row)) <= column + 1 or not is_word("stamp", fold(headings[column])):
        return None
    date, time = map(match_stamp, row[column : column + 2])
    if not (date and time and time["hour"] and is_stamp_heading(headings[column + 1])):
        return None
    if date.group("hour", "minute") == time.group("hour", "minute"):
        return "same time"
    day = "first", "second", "third"
    return "same day" if date.group(*day) == time.group(*day) else None


def _count_stamp_headings(headings: list[str]) -> int:
    for count, heading in enumerate(headings):
        if heading.strip() and not is_stamp_heading(heading) and fold(heading) != "am/pm":
            return count
    return len(headings)


def _dialect(header: str, stamp_heading: str, has_title: bool, has_serial: bool) -> Dialect:
    if has_title or "LGR S/N" in header:
        return "hoboware"
    if re.search(r"\w-\w+ *\(", stamp_heading):
        return "hoboconnect"
    if has_serial or "(*" in header:
        return "hobomobile"
    if re.search(r"\d{5}:\d{5}", header):
        return "hobolink"
    return "hoboware" if "GMT" in stamp_heading else "plain"
