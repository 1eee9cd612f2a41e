"""One file of a table in, the channels of its listed sensors out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Codes
from bpm_tasks.exports.cells import take
from bpm_tasks.exports.columns import lux_per_unit
from bpm_tasks.exports.words import fold
from bpm_tasks.lab.loggers import Logger, SensorTable
from bpm_tasks.sensors.tables.channel import TableChannel, UnusableError, table_channel
from bpm_tasks.sensors.tables.home_assistant import last_hourly_mean_ms
from bpm_tasks.sensors.tables.rows import Batch
from bpm_tasks.sensors.tables.scan import Scan, Stamped, sensor_name
from bpm_tasks.sensors.tables.spill import Spill
from bpm_tasks.sensors.tables.stamps import Written
from bpm_tasks.sensors.tables.values import ValueReader

ROWS_AT_ONCE = 500_000
UNIT_HEADING = re.compile(r"(eng(ineering)?\W*_?)?units?(.of.measure(ment)?)?|uom")
_RECORD = np.dtype([("dates", "i8"), ("ms", "i4"), ("number", "f8")])


class TableFile:
    """Reads a whole file when it is made. The readings wait on disk for `channels`."""

    def __init__(
        self, name: str, table: SensorTable, scan: Scan, loggers: Sequence[Logger]
    ) -> None:
        self.table = name
        self.rows = 0
        self.problems: list[str] = []  # What was left out, and why. `channels` finds most.
        self._scan, self._loggers, self._is_long = scan, loggers, bool(table.value)
        listed = dict.fromkeys(str(logger.sensor) for logger in loggers)
        self._groups = {sensor: group for group, sensor in enumerate(listed)}
        states = {logger.sensor for logger in loggers if logger.quantity != "illuminance"}
        self._is_state = np.array([sensor in states for sensor in listed], bool)
        value_column = scan.column(table.value) if table.value else None
        self._columns = [
            value_column if self._is_long else scan.layout.index(sensor) for sensor in listed
        ]
        self._readers = {
            column: ValueReader(scan.layout, column, table.on, table.off)
            for column in set(self._columns)
            if column is not None
        }
        self._records = Spill(_RECORD, len(listed))
        self._cells, self._odd_cells = np.zeros((2, len(listed)), np.int64)
        self._odd_example: dict[int, str] = {}
        self._units: dict[int, set[float]] = defaultdict(set)
        self._resolution = np.ones(len(listed))

        self.sensors: set[str] = set()  # Every one that the file has, listed or not.
        if not self._is_long:
            found = (sensor for sensor, group in self._groups.items() if self._has_column(group))
            self.sensors = {*scan.layout.headings, *found}
        for stamped in scan:
            self.rows += int(stamped.has_stamp.sum())
            if parts := list(self._long(stamped) if self._is_long else self._wide(stamped)):
                self._records.add(*map(np.concatenate, zip(*parts, strict=True)))
        minutes_ms = scan.calendar.settle()
        self._last_mean_ms = last_hourly_mean_ms(scan.layout, minutes_ms)
        self.minutes_ms = minutes_ms[minutes_ms > self._last_mean_ms]
        if self._last_mean_ms:
            self.problems.append(
                "its first rows are Home Assistant's hourly means, and are left out. Download "
                "within ten days, or raise `purge_keep_days`."
            )

    def channels(self) -> Iterator[tuple[str, TableChannel]]:
        """Each with its logger's key. A sensor with very many rows gives several."""
        for logger in self._loggers:
            try:
                for channel in self._channels_of(logger, self._groups[str(logger.sensor)]):
                    yield logger.key, channel
            except UnusableError as error:
                self.problems.append(f"{logger.sensor} is left out. It {error}")

    def _channels_of(self, logger: Logger, group: int) -> Iterator[TableChannel]:
        self._check_own_time(self._columns[group])
        if self._odd_cells[group] > self._cells[group] / 20:
            raise UnusableError(
                f"has values such as {self._odd_example[group]!r}, which are not numbers."
                + (" List each in the table's `on` or `off`." if self._is_state[group] else "")
            )
        factor = self._lux_per_unit(logger, group) if logger.quantity == "illuminance" else 1
        for records in self._records.pieces(group, ROWS_AT_ONCE):
            written = Written(records["dates"], records["ms"].astype(np.int64))
            times_ms = self._scan.calendar.instants_ms(written)
            resolution = float(self._resolution[group]) * factor
            if (is_kept := times_ms > self._last_mean_ms).any():
                numbers = records["number"][is_kept] * factor
                yield table_channel(logger, times_ms[is_kept], numbers, resolution, self._is_long)

    def _check_own_time(self, column: int | None) -> None:
        layout, time = self._scan.layout, self._scan.time_columns[0]
        if self._is_long or column is None or time not in layout.own_times.values():
            return
        own = layout.own_times.get(column, time)
        if any(row[own : own + 1] != row[time : time + 1] for row in layout.sample):
            raise UnusableError(
                f"has its own times, in column {own + 1}. Give it a table with `time = {own + 1}`."
            )

    def _has_column(self, group: int) -> bool:
        return self._columns[group] is not None

    def _wide(self, stamped: Stamped) -> Iterator[tuple[Codes, NDArray[Any]]]:
        rows = np.flatnonzero(stamped.has_stamp)
        for group, column in enumerate(self._columns):
            if column is not None and len(rows):
                groups = np.full(len(rows), group)
                if column == self._scan.layout.only_value:
                    self._note_units(stamped.batch, rows, groups)
                yield self._read(stamped, column, rows, groups)

    def _long(self, stamped: Stamped) -> Iterator[tuple[Codes, NDArray[Any]]]:
        names, codes = self._scan.sensors(stamped.batch)
        self.sensors.update(names[code] for code in np.unique(codes[stamped.has_stamp]))
        listed = {sensor_name(sensor): group for sensor, group in self._groups.items()}
        groups = np.array([listed.get(name, -1) for name in names])[codes]
        rows = np.flatnonzero(stamped.has_stamp & (groups >= 0))
        for column in self._readers if len(rows) else ():
            self._note_units(stamped.batch, rows, groups[rows])
            yield self._read(stamped, column, rows, groups[rows])

    def _read(
        self, stamped: Stamped, column: int, rows: Codes, groups: Codes
    ) -> tuple[Codes, NDArray[Any]]:
        values = self._readers[column].read(stamped.batch, rows, self._is_state[groups])
        for factor in np.unique(values.lux_per_unit[values.lux_per_unit > 0]).tolist():
            for group in np.unique(groups[values.lux_per_unit == factor]).tolist():
                self._units[group].add(factor)
        is_odd = values.is_odd | (values.is_word & ~self._is_state[groups])
        records = np.empty(len(rows), _RECORD)
        records["dates"], records["ms"] = (each[rows] for each in stamped.written)
        records["number"] = np.where(is_odd, np.nan, values.numbers)
        odd_groups, firsts, counts = np.unique(groups[is_odd], True, return_counts=True)
        self._odd_cells[odd_groups] += counts
        for group, row in zip(odd_groups.tolist(), rows[is_odd][firsts], strict=True):
            if group not in self._odd_example:
                self._odd_example[group] = stamped.batch.texts(column)[row].as_py()[:40]
        # In a wide table, a blank only says that the row was written for another column.
        if not self._is_long:
            groups, records = groups[~values.is_blank], records[~values.is_blank]
        counts = np.bincount(groups, minlength=len(self._cells))
        self._cells += counts
        self._resolution[(counts > 0) & (self._resolution > values.resolution)] = values.resolution
        return groups, records

    def _note_units(self, batch: Batch, rows: Codes, groups: Codes) -> None:
        for column, heading in enumerate(self._scan.layout.headings):
            if UNIT_HEADING.fullmatch(fold(heading)):
                units = pc.dictionary_encode(take(batch.texts(column), rows))
                for code, unit in enumerate(units.dictionary.to_pylist()):
                    if factor := lux_per_unit(unit.replace("_", " ")):
                        for group in np.unique(groups[np.asarray(units.indices) == code]).tolist():
                            self._units[group].add(factor)

    def _lux_per_unit(self, logger: Logger, group: int) -> float:
        """By `unit`, else by its cells or a column of units, else by how its name ends."""
        if len(self._units[group]) > 1 and not logger.unit:
            raise UnusableError("changes its unit within the file. Export it in one.")
        column = self._columns[group]
        heading = "" if column is None else self._scan.layout.described(column)
        endings = [_ending(name) for name in (str(logger.sensor), heading)]
        factors = lux_per_unit(logger.unit or ""), *self._units[group], *map(lux_per_unit, endings)
        return next(filter(None, factors), 1)


def _ending(name: str) -> str:
    """Where a unit would be. `FC-3 light` is beside a fan coil, and not in foot-candles."""
    match = re.search(r"(?i)[(\[,][^(\[,]*$|foot.?candles?|[^\s_.]+\s*$", name)
    return match[0].replace("_", " ") if match else ""
