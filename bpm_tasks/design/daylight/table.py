"""Sensors from a table, in the layouts that daylight simulators and spreadsheets save."""

from itertools import chain

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight.cells import SPACES, Cells
from bpm_tasks.design.daylight.honeybee import SunUpHours, step_counts, timeline_by_count
from bpm_tasks.design.daylight.layout import Layout, find_layout
from bpm_tasks.design.daylight.sensors import Sensors, checked_lux
from bpm_tasks.design.daylight.time_columns import TimeColumns, find_time_columns
from bpm_tasks.design.daylight.timeline import Timeline, dated_timeline
from bpm_tasks.design.daylight.units import (
    LUX,
    Unit,
    is_unit_alone,
    names_other_quantity,
    stated_unit,
)

# The time is told in the first columns or in the last, never in the middle of a wide grid.
_EDGE_COLUMNS = 8


def read_lux_table(cells: Cells, sun_up: SunUpHours | None) -> Sensors:
    layout = find_layout(cells, step_counts(sun_up))
    cells, rows = layout.cells, layout.rows
    header_rows, titles = _headers_and_titles(layout)
    headings = [
        [row[column] for row in header_rows if row[column]] for column in range(cells.shape[1])
    ]
    times = find_time_columns(cells, rows, _edges(layout.numeric), _edges(layout.textual), headings)
    timeline = _timeline(layout, times, sun_up)
    notes = [*times.notes, *timeline.notes]

    columns = [column for column in layout.numeric if column not in times.columns]
    if _is_split_at_decimal_commas(layout, columns):
        halves = zip(cells.column(rows, 0), cells.column(rows, 1), strict=True)
        return read_lux_table(
            Cells.of(chain(layout.above, ([",".join(h)] for h in halves))), sun_up
        )
    others = [column for column in columns if names_other_quantity(" ".join(headings[column]))]
    columns = [column for column in columns if column not in others]
    if others:
        more = f" and {len(others) - 1} more" if others[1:] else ""
        notes.append(
            f"Left out {headings[others[0]][0]!r}{more}, whose unit is not of illuminance."
        )
    if not columns:
        raise UserError(f"No column holds lux values. {notes[-1] if others else ''}".strip())
    title_unit = _first_unit(titles) or LUX
    units = [_first_unit(headings[column]) or title_unit for column in columns]
    notes += [f"Converted {unit.name} to lux." for unit in dict.fromkeys(units) if unit != LUX]

    def hourly_lux(place: int) -> Floats:
        column = columns[place]

        def describe(step: int) -> str:
            text = cells.text(rows[step], column)
            name = f"sensor {place + 1}" if columns[1:] else "the daylight"
            return (
                f"{cells.where(rows[step], column)}: {name} is {repr(text) if text else 'missing'}"
            )

        lux = cells.numbers(rows, column, "the daylight") * units[place].lux
        return timeline.hourly(checked_lux(lux, describe))

    kind = f"table, with a {'row' if cells.is_transposed else 'column'} for each sensor"
    return Sensors(kind, [headings[column] for column in columns], hourly_lux, notes)


def _edges(columns: list[int]) -> list[int]:
    return sorted({*columns[:_EDGE_COLUMNS], *columns[-_EDGE_COLUMNS:]})


def _headers_and_titles(layout: Layout) -> tuple[list[list[str]], list[str]]:
    """The rows that have a cell for each column, names before units, and the text above them."""
    width, filled = layout.cells.shape[1], max(layout.numeric, default=0) + 1
    above = list(layout.above)
    if (
        above
        and len(above[-1]) == filled - 1
        and layout.cells.text(layout.rows[-1], 0) == str(len(layout.rows))
    ):
        above[-1] = ["", *above[-1]]  # R gives its row numbers no heading.
    headers: list[list[str]] = []
    # Split at spaces, a heading of several words would seem to name several columns.
    most = max(layout.numeric + layout.textual) + 1 if layout.cells.delimiter == SPACES else width
    while above and filled <= len(above[-1]) <= most:
        headers.append(above.pop() + [""] * width)
    headers.sort(key=lambda row: is_unit_alone(row[filled - 1]))
    return headers, [*map(" ".join, reversed(above)), *layout.titles]


def _first_unit(texts: list[str]) -> Unit | None:
    return next(filter(None, map(stated_unit, texts)), None)


def _timeline(layout: Layout, times: TimeColumns, sun_up: SunUpHours | None) -> Timeline:
    cells, rows = layout.cells, layout.rows
    if times.clock is None:
        where = "each row holds"
        if not cells.is_transposed:
            where = "rows {} to {} hold".format(*cells.line_numbers[rows[[0, -1]]])
        return timeline_by_count(len(rows), sun_up, where)

    def describe(step: int) -> str:
        written = " ".join(cells.text(rows[step], column) for column in times.columns)
        return f"{cells.where(rows[step], times.columns[0])} ({written})"

    return dated_timeline(times.clock, describe)


def _is_split_at_decimal_commas(layout: Layout, columns: list[int]) -> bool:
    """One heading over two columns of whole numbers."""
    return (
        layout.cells.delimiter == ","
        and [len(row) for row in layout.above[-1:]] == [1]
        and len(columns) == layout.cells.shape[1] == 2
        and all(map(str.isdigit, layout.cells.column(layout.rows, 1)))
    )
