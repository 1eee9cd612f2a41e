"""Where a table's header and rows are, from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.limits import check_size
from bpm_tasks.exports.preamble import is_stamp_heading, split_line
from bpm_tasks.exports.words import fold
from bpm_tasks.sensors.tables.stamps import is_stamp

MAX_COLUMNS = 5_000
_DELIMITERS = "\t;,| "
ANNOTATIONS = "#group", "#datatype", "#default"  # InfluxDB puts these lines above each header.
VALUE_HEADING = re.compile(r"(?:\w*[ _.])?(?:value|val|reading)(?: ?[(\[].*)?")
_STATUS_HEADING = re.compile(r"status(?:.flags)?|quality|reliability")


@dataclass(frozen=True)
class Layout:
    # They line up with the cells. Without a header they are "1", "2" and so on.
    headings: list[str]
    sample: list[list[str]]  # The first rows.
    delimiter: str = ","
    lines_above: int = 0
    units: Sequence[str] = ()  # What stands between each heading and the rows.
    text_above: str = ""  # All that precedes the rows.

    def index(self, name: str) -> int | None:
        """The column with this heading, in any case, or else with this number."""
        for same in (str, fold):
            found = [at for at, each in enumerate(self.headings) if same(each) == same(name)]
            if len(found) > 1:
                raise ExportError(
                    "duplicate_channel",
                    f"{len(found)} columns are headed {name!r}. Name one by its number, from 1.",
                )
            if found:
                return found[0]
        # Where the headings are room numbers, a missing room must not become a column's number.
        is_number = name.isdecimal() and not any(map(str.isdecimal, self.headings))
        return int(name) - 1 if is_number and 0 < int(name) <= len(self.headings) else None

    def name(self, index: int) -> str:
        """What `lab.toml` can call the column."""
        heading = self.headings[index]
        return heading if heading and self.headings.count(heading) == 1 else str(index + 1)

    @cached_property
    def only_value(self) -> int | None:
        """The one column headed `Value` or the like. A status or a unit beside it is its own."""
        found = [at for at, each in enumerate(self.headings) if VALUE_HEADING.fullmatch(fold(each))]
        return found[0] if len(found) == 1 else None

    def statuses(self, index: int) -> list[int]:
        """The columns that say whether this one's values are sound."""
        headings = self.headings if index == self.only_value else []
        return [at for at, each in enumerate(headings) if _STATUS_HEADING.fullmatch(fold(each))]

    @cached_property
    def own_times(self) -> dict[int, int]:
        """Each column's column of times, where trends stand side by side. Otherwise empty."""
        firsts = [
            next((row[at] for row in self.sample if row[at : at + 1] not in ([], [""])), "")
            for at in range(len(self.headings))
        ]
        times = [at for at, cell in enumerate(firsts) if ":" in cell and is_stamp(cell)]
        are_alike = len({re.sub(r"[\W\d]", "", self.headings[at]) for at in times}) == 1
        alternate = times == list(range(0, len(firsts) - 1, 2)) and len(firsts) % 2 == 0
        if len(times) < 2 or not (are_alike or alternate):
            return {}
        trends = dict(zip(times, [*times[1:], len(firsts)], strict=True))
        if any(stop == time + 1 for time, stop in trends.items()):
            return {}
        return {at: time for time, stop in trends.items() for at in range(time + 1, stop)}

    def described(self, index: int) -> str:
        return " ".join([self.headings[index], *self.units[index : index + 1]])


def find_layout(lines: list[str], time_heading: str = "") -> Layout | None:
    """None if no column holds times."""
    counts = {
        each: sum(_stamp_column(_cells(line, each)) is not None for line in lines)
        for each in _DELIMITERS
    }
    if not (most := max(counts.values())):
        return None
    # One line of a title may have a date and another separator.
    delimiter = next(each for each, count in counts.items() if count >= most / 4)
    rows = [_cells(line, delimiter) for line in lines]
    columns = Counter(column for column in map(_stamp_column, rows) if column is not None)
    column = max(columns, key=lambda column: (columns[column], -column))
    data = [at for at, row in enumerate(rows) if any(map(is_stamp, row[column : column + 1]))]
    # A column's number is no heading, though a damaged row may have that number in it.
    heading = "" if time_heading.isdecimal() else fold(time_heading)
    layout = _layout(rows, data, column, delimiter, heading)
    return replace(layout, text_above="\n".join(lines[: layout.lines_above]))


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in split_line(line, delimiter)]


def _stamp_column(row: list[str]) -> int | None:
    first_cells = enumerate(row[:50] if len(row) > 1 else [])
    return next((at for at, cell in first_cells if is_stamp(cell)), None)


def _layout(
    rows: list[list[str]], data: list[int], column: int, delimiter: str, time_heading: str
) -> Layout:
    def names_time(cell: str) -> bool:
        return fold(cell) == time_heading if time_heading else is_stamp_heading(cell)

    width = max(len(rows[at]) for at in data[len(data) // 2 :])
    check_size(width, MAX_COLUMNS, "columns")
    middle, stamped = data[len(data) // 2], set(data)
    worded = [at for at in range(middle) if at not in stamped and _count_filled(rows[at]) > 1]
    worded = [at for at in worded if rows[at][0] not in ANNOTATIONS]
    # Lines of a title may hold dates too, but are few, and narrower than the table.
    named = [at for at in worded if any(map(names_time, rows[at][max(column - 1, 0) : column + 2]))]
    wide = [at for at in worded if at < data[0] or not data[0] < at - 20]
    wide = [at for at in wide if len(rows[at]) >= width - 1]
    header = max(named or wide, key=lambda at: (_count_filled(rows[at]), -at), default=None)
    if header is None:
        numbers = [str(number + 1) for number in range(width)]
        return Layout(numbers, [rows[at] for at in data], delimiter, data[0])
    headings, first = rows[header], next(at for at in data if at > header)
    lacks_row_label = len(rows[first]) == len(headings) + 1 and column > 0  # As R writes it.
    if lacks_row_label and (rows[first][-1] or names_time(headings[column - 1])):
        headings = ["", *headings]
    between = [row + [""] * len(headings) for row in rows[header + 1 : first]]
    units = [" ".join(row[at] for row in between) for at in range(len(headings))]
    return Layout(headings, [rows[at] for at in data if at >= first], delimiter, first, units)


def _count_filled(row: list[str]) -> int:
    return sum(bool(re.search(r"\w", cell)) for cell in row)
