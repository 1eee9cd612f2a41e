"""One pass over a table's file, as `lab.toml` describes it: each row's time and its sensor."""

import unicodedata
from collections.abc import Iterator
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.arrays import Codes, Flags
from bpm_tasks._util.names import suggest
from bpm_tasks._util.times import DateOrder
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.lab.loggers import SENSOR_JOINER, SensorTable
from bpm_tasks.sensors.tables.layout import ANNOTATIONS
from bpm_tasks.sensors.tables.rows import Batch, is_filled, open_rows
from bpm_tasks.sensors.tables.stamps import Calendar, Written

_FOOTER_LINES = 10


class Stamped(NamedTuple):
    batch: Batch
    written: Written
    has_stamp: Flags


def sensor_name(text: str) -> str:
    """One spelling for what looks alike, such as a no-break space or a Mac's accents."""
    return unicodedata.normalize("NFKC", text).replace("\0", "").strip()


class Scan:
    def __init__(
        self, file: IO[bytes], table: SensorTable, timezone: str, date_order: DateOrder | None
    ) -> None:
        self.layout, self._batches = open_rows(file, table.time[0])
        self.time_columns = [self.column(name) for name in table.time]
        self.sensor_columns = [self.column(name) for name in table.sensor]
        self.calendar = Calendar(
            " ".join(map(self.layout.described, self.time_columns)),
            ZoneInfo(table.timezone or timezone),
            bool(table.timezone),
            table.date_order or date_order,
        )

    def column(self, name: str) -> int:
        index = self.layout.index(name)
        if index is None:
            raise ExportError(
                "no_useful_channel",
                f"It has no column {name!r}. {suggest(name, self.layout.headings)}",
            )
        return index

    def __iter__(self) -> Iterator[Stamped]:
        for batch in self._batches:
            times = [batch.texts(index) for index in self.time_columns]
            written, has_stamp, is_unreadable = self.calendar.take(times)
            if not has_stamp.all():
                self._check_unstamped(batch, times[0], ~has_stamp, is_unreadable)
            yield Stamped(batch, written, has_stamp)

    def sensors(self, batch: Batch) -> tuple[list[str], Codes]:
        """Of a long table: the names in these rows, and which of them each row has."""
        columns = [batch.texts(index) for index in self.sensor_columns]
        joiner = pa.scalar(SENSOR_JOINER, pa.large_string())
        names = pc.binary_join_element_wise(*columns, joiner) if len(columns) > 1 else columns[0]
        encoded = pc.dictionary_encode(names)
        distinct = encoded.dictionary.to_pylist()
        return [sensor_name(name.replace('""', '"')) for name in distinct], np.asarray(
            encoded.indices
        )

    def _check_unstamped(
        self, batch: Batch, times: pa.Array, lacks_stamp: Flags, is_unreadable: Flags
    ) -> None:
        """Blank lines, totals, footers and repeated headers are passed over. No reading is."""
        headings = self.layout.headings
        is_header = np.asarray(pc.equal(pc.utf8_ltrim(times, '\ufeff"'), self._time_heading))
        for row in np.flatnonzero(is_header & lacks_stamp)[:1]:
            if [batch.texts(at)[row].as_py() for at in range(1, len(headings))] != headings[1:]:
                raise ExportError(
                    "damaged",
                    f"Line {batch.first_line + row} begins a second table, with other columns. "
                    "Save each as a file of its own.",
                )
        # What lacks a time is a reading if it lies among the others, and not below them.
        is_among = np.logical_or.accumulate(~lacks_stamp[::-1])[::-1]
        if (is_timeless := lacks_stamp & is_among & ~is_filled(times)).any():
            others = [at for at in range(len(headings)) if headings[at]]
            is_timeless &= np.any([is_filled(batch.texts(at)) for at in others], axis=0)
        if (wrong := is_timeless | (is_unreadable & ~is_header)).any():
            wrong &= ~self._is_remark(batch, is_among)
        if wrong.any():
            raise ExportError(
                "ambiguous_time",
                f"Line {batch.line(wrong)} has {times[wrong.argmax()].as_py()[:40]!r} under "
                f"{self._time_heading!r}, which is no date and time. Mend it, or check `time`.",
            )

    def _is_remark(self, batch: Batch, is_among: Flags) -> Flags:
        """InfluxDB's annotations, and a few last lines of words alone, such as `Page 1 of 1`."""
        first, *others = map(batch.texts, range(len(self.layout.headings)))
        is_footer = ~is_among & (np.count_nonzero(~is_among) <= _FOOTER_LINES)
        is_footer &= np.asarray(pc.match_substring_regex(first, r"^\D"))
        is_footer &= ~np.any([is_filled(texts) for texts in others], axis=0)
        is_annotation = pc.is_in(first, pa.array(ANNOTATIONS, pa.large_string()))
        return np.asarray(is_footer | np.asarray(is_annotation))

    @property
    def _time_heading(self) -> str:
        return self.layout.headings[self.time_columns[0]]
