"""Signs that rows were cut off, shifted or pasted in from another file."""

import re

import numpy as np

from bpm_tasks._util.arrays import Flags
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.exports.cells import Cells
from bpm_tasks.exports.columns import Column, is_event
from bpm_tasks.exports.errors import ExportError, damaged
from bpm_tasks.exports.grid import Grid
from bpm_tasks.exports.numbers import marks_of_shape
from bpm_tasks.exports.preamble import Preamble, is_stamp_heading, stated_serial
from bpm_tasks.exports.stamps import Stamps, match_stamp
from bpm_tasks.exports.words import fold

_MAX_PASTED_HEADERS = 1_000


def last_row_may_be_cut(grid: Grid, preamble: Preamble, columns: list[Column]) -> bool:
    """Whether the last line lacks its newline and nothing shows that it is whole."""
    if grid.ends_in_newline:
        return False
    row = grid.row(-1)
    width = len(preamble.headings)
    if len(row) < min(width, grid.widths[-2] if len(grid) > 1 else width):
        return True
    if len(row) != columns[-1].index + 1:
        return len(row) <= columns[-1].index
    last = row[-1].strip()
    if last.startswith('"'):
        return last.count('"') < 2
    earlier = grid.column(columns[-1].index)
    shapes = [earlier.shapes[code] for code in np.unique(earlier.codes[:-1])]
    decimals = max(map(_digits_after_mark, shapes), default=None)
    if decimals == 0:  # a whole number may always have had more digits, unless it is 0 or a state
        return last != "0" and (columns[-1].quantity == "illuminance" or not last)
    return _digits_after_mark(last) != decimals


def _digits_after_mark(number: str) -> int:
    match = re.search(r"[.,](\d+)$", number)
    return len(match[1]) if match else 0


def check_alignment(grid: Grid, preamble: Preamble, columns: list[Column], stamped: Flags) -> None:
    """Refuse rows whose numbers were split at a comma, which pushes later cells to the right."""
    headings = preamble.headings
    spill = [i for i in range(columns[-1].index + 1, len(headings)) if is_event(headings[i])][:1]
    if grid.delimiter == "," and (grid.widths > len(headings)).any():
        spill.append(len(headings))
    for index in spill:
        if (shifted := stamped & _holds_number(grid.column(index))).any():
            raise damaged(
                f"line {grid.line(shifted)} has more numbers than the header has series, "
                "so its cells have shifted, probably at a decimal or thousands comma"
            )


def check_stamps(
    grid: Grid, cells: Cells, stamps: Stamps, preamble: Preamble, columns: list[Column]
) -> list[str]:
    """Refuse readings without a proper stamp. Returns notes on rows that were passed over."""
    unreadable = stamps.impossible
    notes = []
    if not stamps.found.all():
        _check_pasted_headers(grid, cells, stamps.found, preamble)
        numbers = np.any([_holds_number(grid.column(column.index)) for column in columns], axis=0)
        stray = numbers & ~stamps.found
        has_later_stamp = np.logical_or.accumulate(stamps.found[::-1])[::-1]
        has_digits = cells.where(["0" in shape for shape in cells.shapes])
        unreadable = unreadable | stray & (has_later_stamp | has_digits | ~stamps.found.any())
        if stray.any():
            notes.append(f"{stray.sum()} rows without a time, below the readings, were left out.")
    if unreadable.any():
        raise damaged(
            f"line {grid.line(unreadable)} has {cells.text(unreadable.argmax())[:40]!r} "
            "where a date and time should be"
        )
    if stamps.spellings and not any(spelling["hour"] for spelling in stamps.spellings):
        raise damaged("its rows have dates but no time of day")
    return notes


def check_half_days(grid: Grid, stamps: Stamps, preamble: Preamble) -> None:
    """Refuse a 12-hour clock whose AM and PM are lost, or are words that we do not know."""
    hours = stamps.time_of_day_ms[stamps.found] // HOUR_MS
    has_halves = any(each["half"] or each["half_before"] for each in stamps.spellings)
    if has_halves or not len(hours) or hours.min() < 1 or hours.max() > 12:
        return
    same_day = ~np.diff(stamps.date_fields[:, stamps.found]).any(axis=0)
    steps = np.sign(np.diff(stamps.time_of_day_ms[stamps.found])) * same_day
    at_twelve = (hours[:-1] == 12) | (hours[1:] == 12)
    turns_at_twelve = (
        steps.min(initial=0) < 0 < steps.max(initial=0)
        and (steps[at_twelve] == (-1 if steps.sum() >= 0 else 1)).any()
    )
    following = preamble.stamp_column + preamble.stamp_span
    cells = grid.column(following)
    is_word = cells.where([bool(re.search(r"[^\W\d]", shape)) for shape in cells.shapes])
    has_heading = "".join(preamble.headings[following : following + 1]).strip()
    if turns_at_twelve or (is_word[stamps.found].all() and fold(has_heading) in ("", "am/pm")):
        raise ExportError(
            "ambiguous_time",
            "The times are on a 12-hour clock, with no AM or PM that can be read. "
            "Export the file again with the 24-hour clock.",
        )


def _check_pasted_headers(grid: Grid, cells: Cells, stamped: Flags, preamble: Preamble) -> None:
    """Exports joined end to end are read only if they are of one logger, zone and layout."""
    known = {line.strip("\ufeff\r") for line in preamble.lines}
    for row in np.flatnonzero(~stamped & _starts_export(cells))[:_MAX_PASTED_HEADERS]:
        if grid.delimiter.join(grid.row(row)).strip("\ufeff") not in known:
            raise damaged("a second export with another header is pasted below the first")
    lost = ~stamped & (grid.widths == 1)
    if lost.any() and any(map(_holds_time, grid.column(0).shapes if preamble.stamp_column else [])):
        raise damaged("some of its rows use another delimiter than the first")


def _starts_export(cells: Cells) -> Flags:
    return cells.where([is_stamp_heading(s) or bool(stated_serial(s)) for s in cells.shapes])


def _holds_time(shape: str) -> bool:
    return any(map(match_stamp, re.split(r"[,;\t]", shape)[1:3]))


def _holds_number(cells: Cells) -> Flags:
    return cells.where([bool(marks_of_shape(shape)) for shape in cells.shapes])
