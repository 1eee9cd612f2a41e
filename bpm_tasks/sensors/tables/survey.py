"""What a table holds and how it is laid out, with no help from `lab.toml`."""

import itertools
import re
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pandas as pd

from bpm_tasks._util.times import DateOrder
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.numbers import marks_of_shape
from bpm_tasks.exports.stamps import match_stamp
from bpm_tasks.exports.words import fold
from bpm_tasks.lab.loggers import SensorTable
from bpm_tasks.sensors.tables.home_assistant import is_home_assistants
from bpm_tasks.sensors.tables.layout import VALUE_HEADING, Layout
from bpm_tasks.sensors.tables.reader import UNIT_HEADING
from bpm_tasks.sensors.tables.rows import open_rows
from bpm_tasks.sensors.tables.scan import Scan
from bpm_tasks.sensors.tables.stamps import is_stamp
from bpm_tasks.sensors.tables.values import ValueReader, is_reading

_HOBO_SIGN = re.compile(
    r"lgr.s.n|plot.title|hobo|serial.number|date.time,? gmt|\d{5}:\d{5}|#\d{5}|ch ?: ?\d+ ?-"
)
_NAMES_A_SENSOR = re.compile(
    r"_?(?:(?:entity|sensor|point|tag|room|zone|space|desk|building|floor|device|location|variable"
    r"|parameter|metric|channel|object|item|field|measurement|type)[ _.]?)+(?:id|name|no|number)?"
    r"|id|name|tags|series|data.source|\w+[ _](?:room|zone|desk)[ _]id"
)
_HOLDS_THE_VALUE = re.compile(rf"{VALUE_HEADING.pattern}|(?:\w*[ _.])?(?:state|status)")
_ABOUT_THE_ROW = re.compile(r"(?:trend.?)?flags|quality|reliability|comments?|notes?|excel.time")
_KEY = re.compile(r".+[ _]id")
_WHEN_IT_CHANGED = re.compile(r"last.changed|timestamp|_?time")


@dataclass
class Sensor:
    name: str
    column: str  # That of its values.
    time: list[str]  # The columns of its times.
    readings: int = 0
    unknown: int = 0
    sum: float = 0
    highest: float = 0
    words: int = 0  # Readings such as "on".


@dataclass
class Survey:
    sensor: list[str]  # Empty for a wide table.
    rows: int = 0
    first: str = ""  # As written, or in UTC where the stamps say how to get there.
    last: str = ""
    states_zone: bool = False
    sensors: list[Sensor] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)  # Columns that are not read.


def is_other_table(file: IO[bytes], refusal: ExportError | None = None) -> bool:
    """Whether a file has times and no sign of HOBO's software, whose own reader knows best."""
    if refusal and refusal.kind in ("empty", "native_file"):
        return False
    try:
        layout = open_rows(file).layout
    except ExportError:
        return False
    return bool(_time_columns(layout)) and not _HOBO_SIGN.search(fold(layout.text_above))


def survey(file: IO[bytes], date_order: DateOrder | None) -> Survey:
    layout = open_rows(file).layout
    time = _time_columns(layout)
    others = [at for at in range(len(layout.headings)) if at not in time]
    named = [at for at in others if layout.headings[at].strip("#")]
    statuses = {status for at in named for status in layout.statuses(at)}
    usable = [
        at
        for at in named
        if at not in statuses and not _ABOUT_THE_ROW.fullmatch(fold(layout.headings[at]))
    ]
    naming = [at for at in usable if _names_sensors(layout, at)]
    for at in usable:  # A column of text names sensors too, if it tells rows of one time apart.
        is_text = not _holds_readings(layout, at) and not any(map(is_stamp, _cells(layout, at)[:5]))
        keys = time + naming
        if is_text and _count_distinct(layout, [*keys, at]) > 1.2 * _count_distinct(layout, keys):
            naming.append(at)
    values = _value_columns(layout, [at for at in usable if at not in naming], bool(naming))
    names = [layout.name(at) for at in range(len(layout.headings))]
    found = Survey([names[at] for at in naming])
    trends = {tuple(time): values}
    if own_times := {at: layout.own_times[at] for at in values if at in layout.own_times}:
        trends = trends if naming else _by_time(own_times)
    used = {*naming, *itertools.chain(*trends, *trends.values())}
    found.unused = [names[at] for at in named if at not in used]
    for times, columns in trends.items():
        table = SensorTable(files="*", time=tuple(names[at] for at in times))
        table = table.model_copy(update={"sensor": found.sensor})
        _tally(found, Scan(file, table, "UTC", date_order), columns)
    return found


def _by_time(own_times: dict[int, int]) -> dict[tuple[int, ...], list[int]]:
    return {
        (time,): [at for at in own_times if own_times[at] == time] for time in own_times.values()
    }


def _tally(found: Survey, scan: Scan, columns: list[int]) -> None:
    """Adds the sensors in these columns."""
    names = [scan.layout.name(at) for at in range(len(scan.layout.headings))]
    time = [names[at] for at in scan.time_columns]
    readers = {at: ValueReader(scan.layout, at) for at in columns}
    sensors: dict[tuple[int, str], Sensor] = {}
    rows = 0
    for batch, _, has_stamp in scan:
        rows += int(has_stamp.sum())
        for column, reader in readers.items():
            read = reader.read(batch, np.arange(len(batch)))
            is_known = ~np.isnan(read.numbers)
            row_names, codes = scan.sensors(batch) if found.sensor else ([names[column]], 0)
            cells = {"code": codes, "number": read.numbers, "word": read.is_word}
            cells["unknown"] = ~is_known & ~read.is_blank
            tallies = pd.DataFrame(cells)[has_stamp].groupby("code")
            totals = tallies.sum().join(tallies["number"].agg(["count", "max"])).fillna(0)
            for code, total, words, unknown, count, highest in totals.itertuples():
                name = row_names[code]
                sensor = sensors.setdefault((column, name), Sensor(name, names[column], time))
                sensor.readings, sensor.unknown = sensor.readings + count, sensor.unknown + unknown
                sensor.sum, sensor.words = sensor.sum + total, sensor.words + words
                sensor.highest = max(sensor.highest, highest)
    ends = scan.calendar.settle()[[0, -1]].astype("datetime64[ms]").astype("datetime64[m]")
    first, last = (str(end).replace("T", " ") for end in ends)
    found.first, found.last = min(found.first or first, first), max(found.last, last)
    found.rows = max(found.rows, rows)
    found.sensors += [sensors[key] for key in sorted(sensors)]
    found.states_zone = scan.calendar.states_zone


def _value_columns(layout: Layout, columns: list[int], is_long: bool) -> list[int]:
    headings = {at: fold(layout.headings[at]) for at in columns}
    values = [
        at for at in columns if _holds_readings(layout, at) and not _KEY.fullmatch(headings[at])
    ]
    plainly = [at for at in columns if _HOLDS_THE_VALUE.fullmatch(headings[at])]
    if not is_long or len(plainly) != 1:
        return values
    if VALUE_HEADING.fullmatch(headings[plainly[0]]) or is_home_assistants(layout):
        return plainly
    return sorted({*values, *plainly})  # A room's `lamp_status` may stand beside its `lux`.


def _cells(layout: Layout, column: int) -> list[str]:
    return [cell for row in layout.sample for cell in row[column : column + 1] if cell]


def _count_distinct(layout: Layout, columns: list[int]) -> int:
    return len({tuple(row[at] for at in columns if at < len(row)) for row in layout.sample})


def _time_columns(layout: Layout) -> list[int]:
    stamped = [
        at
        for at in range(len(layout.headings))
        if (cells := _cells(layout, at)[:20]) and np.mean([*map(is_stamp, cells)]) > 0.5
    ]
    if not stamped:
        return []

    def rank(at: int) -> tuple[bool, bool]:
        has_time_of_day = any(re.search(r"\d:\d", cell) for cell in _cells(layout, at))
        return not has_time_of_day, not _WHEN_IT_CHANGED.fullmatch(fold(layout.headings[at]))

    columns = [min(stamped, key=rank)]
    row = layout.sample[len(layout.sample) // 2][: len(layout.headings)]
    # A date's time of day may stand anywhere, and be followed by a column of AM and PM.
    clocks = (at for at, cell in enumerate(row) if re.match(r"\d\d?:\d\d", cell))
    first = next((at for at in clocks if at != columns[0]), columns[0] + 1)
    for following in range(first, min(first + 2, len(row)) if columns[0] < len(row) else 0):
        joined = " ".join(row[at] for at in (*columns, following))
        if marks_of_shape(row[following]) or not row[following] or not match_stamp(joined):
            break
        columns.append(following)
    return columns


def _holds_readings(layout: Layout, column: int) -> bool:
    cells = _cells(layout, column)
    return not cells or sum(map(is_reading, cells)) > len(cells) / 2


def _names_sensors(layout: Layout, column: int) -> bool:
    heading, cells = fold(layout.headings[column]), _cells(layout, column)
    if not cells or _HOLDS_THE_VALUE.fullmatch(heading) or UNIT_HEADING.fullmatch(heading):
        return False
    if _NAMES_A_SENSOR.fullmatch(heading):
        is_measure = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells)
        is_counter = len(set(cells)) == len(cells) > 1 and all(map(str.isdecimal, cells))
        return not is_measure and not (is_counter and column == 0)
    is_text = not _holds_readings(layout, column) and not any(map(is_stamp, cells[:5]))
    has_name = any(_NAMES_A_SENSOR.fullmatch(fold(each)) for each in layout.headings)
    return is_text and not has_name and len(layout.headings) <= 5 and len(set(cells)) < len(cells)
