"""A table's times: first as they are written, then as instants, once all its dates are known."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.arrays import Flags, Floats, Integers, Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, DateOrder
from bpm_tasks.exports.cells import Cells
from bpm_tasks.exports.dates import local_times_ms
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.stamps import Stamps, match_stamp, parse_stamps
from bpm_tasks.exports.zone_names import offset_at, stated_zone
from bpm_tasks.exports.zones import ClockChange, clock_changes, show_local

_NUMBER = re.compile(r"\d+(\.\d*)?([eE]\+?\d+)?", re.ASCII)
_ZONE_NAME = re.compile(r"(?<=[\dmM]) ((?!GMT)[A-Z]{2,4}T|MES?Z|MSK|WIB)$")
# Haystack and Java follow the offset with the zone's city.
_CITY = r"(\d(?:Z|[-+]\d\d:\d\d))(?: [A-Z][\w/+-]+|\[[\w/+-]+\])$"
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +"
_FIRST_MS, _LAST_MS = 631_152_000_000, 3_786_912_000_000  # The years 1990 to 2089.
_MS_PER_UNIT = 1e3, 1, 1e-3, 1e-6  # Seconds to nanoseconds, which their size tells apart.
_EXCEL_DAYS, _EXCEL_1970 = (32_874, 69_399), 25_569
_FIELD = 10_000  # A written date is its three numbers, as the digits of one.


def is_stamp(cell: str) -> bool:
    """A day number from a spreadsheet needs its fraction, or it could be any reading."""
    if _NUMBER.fullmatch(cell):
        is_reading = float(cell) < _FIRST_MS / SECOND_MS and not re.search(r"\.\d{5}", cell)
        return not is_reading and not np.isnan(_counted_ms(np.array([float(cell)]))[0][0])
    cell = re.sub(_CITY, r"\1", re.sub(_WEEKDAY, "", cell))
    return match_stamp(_ZONE_NAME.sub("", cell)) is not None


class Written(NamedTuple):
    """`ms` counts from the midnight of `dates`. Both are 0 in rows that have no stamp."""

    dates: Integers
    ms: Integers


class Calendar:
    """Takes in a table's stamps batch by batch, and then turns any of them into instants."""

    def __init__(
        self, heading: str, zone: ZoneInfo, is_zone_stated: bool, date_order: DateOrder | None
    ) -> None:
        self._heading, self._zone, self._is_zone_stated = heading, zone, is_zone_stated
        self._date_order = date_order
        self._spellings: dict[str, re.Match[str]] = {}
        self._kinds: set[tuple[bool, bool]] = set()  # Whether stamps are numbers, and are in UTC.
        self.states_zone = False  # Whether the file says how its times stand to UTC.
        self._minutes: dict[int, Integers] = {}  # Those of each written date that have a row.

    def take(self, columns: Sequence[pa.Array]) -> tuple[Written, Flags, Flags]:
        """The stamps in these columns, which rows have one, and which have digits but none."""
        space = pa.scalar(" ", pa.large_string())
        texts = pc.binary_join_element_wise(*columns, space) if len(columns) > 1 else columns[0]
        cells = self._without_names(Cells.of(texts, np.inf))
        is_number = cells.where([bool(_NUMBER.fullmatch(shape)) for shape in cells.shapes])
        if is_number.mean() > 0.5:
            numbers = np.zeros(len(is_number))
            numbers[is_number] = cells.texts.filter(is_number).cast(pa.float64())
            ms, is_excel = _counted_ms(numbers)
            found = ~np.isnan(ms)
            written = Written(*np.divmod(np.where(found, ms, 0).astype(np.int64), DAY_MS))
            kind = True, not is_excel.any()
        else:
            stamps = parse_stamps(cells)
            found, (first, second, third) = stamps.found & ~stamps.impossible, stamps.date_fields
            offsets_ms = 0 if stamps.offsets_ms is None else stamps.offsets_ms
            dates = (first * _FIELD + second) * _FIELD + third
            written = Written(dates, stamps.time_of_day_ms - offsets_ms)
            self._spellings |= {match.string: match for match in stamps.spellings}
            kind = False, stamps.offsets_ms is not None
        if found.any():
            self._kinds.add(kind)
            self._note_minutes(written.dates[found], written.ms[found])
        return written, found, ~found & cells.where(["0" in shape for shape in cells.shapes])

    def _without_names(self, cells: Cells) -> Cells:
        """With no weekday or city, and with an offset in place of a zone's abbreviation."""
        texts = cells.texts
        if any(re.match(_WEEKDAY, shape) for shape in cells.shapes):
            texts = pc.replace_substring_regex(texts, _WEEKDAY, "")
        if any(re.search(_CITY, shape) for shape in cells.shapes):
            texts = pc.replace_substring_regex(texts, _CITY, r"\1")
        for name in {match[1] for shape in cells.shapes if (match := _ZONE_NAME.search(shape))}:
            offset = ""  # One that we do not know, such as SGT, leaves a local time.
            if (offset_ms := stated_zone(name, self._zone, _FIRST_MS * 2).offset_ms) is not None:
                hours, minutes = divmod(abs(offset_ms) // MINUTE_MS, 60)
                offset = f" {'-' if offset_ms < 0 else '+'}{hours:02}:{minutes:02}"
            texts = pc.replace_substring_regex(texts, f" {name}$", offset)
        return cells if texts is cells.texts else Cells.of(texts, np.inf)

    def _note_minutes(self, dates: Integers, ms: Integers) -> None:
        keys = dates * _FIELD + (ms + DAY_MS) // MINUTE_MS  # An offset can reach a day back.
        keys = keys[np.diff(keys, prepend=-1) != 0]
        in_order = dict.fromkeys(
            (keys // _FIELD)[np.diff(keys // _FIELD, prepend=-1) != 0].tolist()
        )
        keys = np.unique(keys)
        for date in in_order:
            rows = slice(*np.searchsorted(keys, [date * _FIELD, (date + 1) * _FIELD]))
            minutes = keys[rows] % _FIELD - DAY_MS // MINUTE_MS
            self._minutes[date] = np.union1d(self._minutes.get(date, minutes), minutes)

    def settle(self) -> Times:
        """Decides the date order and the zone. Returns each minute that has a row, in UTC."""
        if len(self._kinds) != 1:
            raise ExportError(
                "ambiguous_time",
                "Some of its times state an offset from UTC, or are numbers, and some do not."
                if self._kinds
                else f"No row has a date and time under {self._heading!r}. Check `time`.",
            )
        ((are_numbers, self._is_utc),) = self._kinds
        dates = np.array(list(self._minutes))
        midnights_ms = dates * DAY_MS if are_numbers else self._midnights_ms(dates)
        self._dates, self._midnights = np.sort(dates), midnights_ms[np.argsort(dates)]
        local_ms = np.unique(
            np.concatenate(
                [
                    midnight_ms + minutes * MINUTE_MS
                    for midnight_ms, minutes in zip(
                        midnights_ms, self._minutes.values(), strict=True
                    )
                ]
            )
        )
        self.states_zone = self._is_utc
        if not self._is_utc:
            self._settle_zone(local_ms)
        return np.union1d(
            *(self._utc_ms(local_ms, np.full(len(local_ms), each)) for each in (False, True))
        )

    def _midnights_ms(self, dates: Integers) -> Times:
        """Each date's first and last minute show as well as all its rows how the days run on."""
        spellings = list(self._spellings.values())
        if not any(each["hour"] for each in spellings):
            raise ExportError(
                "ambiguous_time",
                f"{self._heading!r} has dates but no time of day. Name both columns in `time`.",
            )
        ends_ms = np.array([each[[0, -1]] for each in self._minutes.values()]).ravel() * MINUTE_MS
        has_halves = any(each["half"] or each["half_before"] for each in spellings)
        is_twelve_hours = ends_ms.min() >= HOUR_MS and 12 * HOUR_MS <= ends_ms.max() < 13 * HOUR_MS
        if is_twelve_hours and ends_ms.min() < 2 * HOUR_MS and len(dates) > 1 and not has_halves:
            raise ExportError(
                "ambiguous_time",
                "The times are on a 12-hour clock, with no AM or PM. If that has a column of its "
                "own, add it to `time`.",
            )
        fields = np.repeat(
            [dates // _FIELD**2, dates // _FIELD % _FIELD, dates % _FIELD], 2, axis=1
        )
        every = np.ones(len(ends_ms), bool)
        stamps = Stamps(every, ~every, fields, ends_ms, None, spellings)
        return np.asarray(local_times_ms(stamps, self._date_order, logs_changes=True) - ends_ms)[
            ::2
        ]

    def _settle_zone(self, local_ms: Times) -> None:
        stated = stated_zone(self._heading, self._zone, int(local_ms[0]))
        self._changes: list[ClockChange] = []
        self._first_offset_ms = stated.offset_ms or 0
        self.states_zone = stated.offset_ms is not None or stated.zone is not None
        if stated.offset_ms is not None and not self._is_zone_stated:
            return
        zone = self._zone if self._is_zone_stated else stated.zone or self._zone
        self._changes = clock_changes(zone, local_ms)
        self._first_offset_ms = offset_at(zone, int(local_ms[0]) - DAY_MS)
        for change in self._changes:
            inside = local_ms[(local_ms > change.start_ms) & (local_ms < change.end_ms)]
            if change.after_ms > change.before_ms and len(inside):
                raise ExportError(
                    "ambiguous_time",
                    f"The time {show_local(inside[0])} does not exist in {zone}, so the table's "
                    "clock has no summer time. Set its `timezone`: UTC, or one such as Etc/GMT+6, "
                    "which is six hours behind UTC.",
                )

    def instants_ms(self, written: Written) -> Times:
        """For one sensor's rows in the file's order, which places a repeated hour."""
        local_ms = self._midnights[np.searchsorted(self._dates, written.dates)] + written.ms
        is_repeat = np.zeros(len(local_ms), bool)
        for change in [] if self._is_utc else self._changes:
            rows = np.flatnonzero((local_ms >= change.start_ms) & (local_ms < change.end_ms))
            if len(rows) > 1:
                rows = rows[:: -1 if np.sign(np.diff(local_ms)).sum() < 0 else 1]
                steps_ms = np.diff(local_ms[rows])
                went_back = np.logical_or.accumulate(steps_ms < 0)
                is_repeat[rows[1:]] = went_back if went_back.any() else steps_ms == 0
        return self._utc_ms(local_ms, is_repeat)

    def _utc_ms(self, local_ms: Times, is_repeat: Flags) -> Times:
        if self._is_utc:
            return local_ms
        offsets_ms = np.full(len(local_ms), self._first_offset_ms)
        for change in self._changes:
            is_after = local_ms >= np.where(is_repeat, change.start_ms, change.end_ms)
            offsets_ms[is_after] = change.after_ms
        return np.asarray(local_ms - offsets_ms)


def _counted_ms(numbers: Floats) -> tuple[Floats, Flags]:
    """NaN for what is no time. Also says which are a spreadsheet's days, on the local clock."""
    is_excel = (numbers >= _EXCEL_DAYS[0]) & (numbers < _EXCEL_DAYS[1])
    ms = np.where(is_excel, np.rint((numbers - _EXCEL_1970) * 86_400) * SECOND_MS, np.nan)
    for factor in _MS_PER_UNIT:
        scaled = np.rint(numbers * factor)
        ms = np.where((scaled >= _FIRST_MS) & (scaled < _LAST_MS), scaled, ms)
    return ms, is_excel
