"""One export in, its channels out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.arrays import Flags, Integers
from bpm_tasks._util.times import MINUTE_MS, DateOrder
from bpm_tasks.exports.columns import Column, find_columns, serial_of
from bpm_tasks.exports.content import load_text
from bpm_tasks.exports.dates import DATE_ORDERS, local_times_ms
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.grid import Grid
from bpm_tasks.exports.integrity import (
    check_alignment,
    check_half_days,
    check_stamps,
    last_row_may_be_cut,
)
from bpm_tasks.exports.model import Channel, Export
from bpm_tasks.exports.numbers import Readings, read_numbers
from bpm_tasks.exports.preamble import Preamble, read_preamble
from bpm_tasks.exports.seconds import restore_seconds
from bpm_tasks.exports.stamps import Stamps, parse_stamps
from bpm_tasks.exports.zone_names import load_zone
from bpm_tasks.exports.zones import utc_offsets_ms

READER_VERSION = 2
"""Raised whenever some file would be read differently, so that stored files are read again."""


@dataclass(frozen=True)
class _Clock:
    """The time of each row of the grid; zero in rows without a stamp."""

    utc_ms: Integers
    offsets_ms: Integers
    oldest_first: slice
    whole_minutes: bool
    seconds_printed: bool


def read_export(
    source: str | os.PathLike[str] | bytes,
    *,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
    date_order_by_serial: Mapping[str, DateOrder] | None = None,
) -> Export:
    """Read the illuminance (lux), occupancy and light-state channels of a HOBO export.

    Args:
        source: A path, or the file's bytes: delimited text or an .xlsx workbook.
        timezone: An IANA zone, for a file that names none or whose zone needs settling.
        date_order: The order of a date's fields, used only where the data cannot settle it.
        date_order_by_serial: The same for single loggers; it wins over `date_order`.

    Raises:
        ExportError: The file cannot be read with certainty. The message says what to do.
    """
    lab_zone = load_zone(timezone) if timezone else None
    text = load_text(source)
    preamble = read_preamble(text)
    columns = find_columns(preamble.headings, preamble.serial)
    setting = _date_order_setting(columns, date_order, date_order_by_serial or {})
    body = text[sum(len(line) + 1 for line in preamble.lines) :]
    grid = Grid(body, preamble.delimiter, first_line=len(preamble.lines) + 1)

    notes = []
    if last_row_may_be_cut(grid, preamble, columns):
        grid.drop_last_row()
        notes.append("The last line has no line ending and may be cut off, so it was dropped.")
    stamp_cells = grid.column(preamble.stamp_column, preamble.stamp_span)
    stamps = parse_stamps(stamp_cells)
    notes += check_stamps(grid, stamp_cells, stamps, preamble, columns)
    check_half_days(grid, stamps, preamble)
    check_alignment(grid, preamble, columns, stamps.found)
    readings = {c: read_numbers(grid, c, stamps.found, preamble, notes) for c in columns}

    channels = {column: _empty_channel(column, found) for column, found in readings.items()}
    if filled := [column for column in columns if readings[column].values.size]:
        logs_changes = all(column.quantity != "illuminance" for column in filled)
        local_ms = local_times_ms(stamps, setting, logs_changes)
        clock = _clock(local_ms, stamps, preamble, lab_zone, notes)
        for column in filled:
            logger_rows = stamps.found & _logger_rows(grid, preamble, column.serial)
            channels[column] = _channel(column, readings[column], logger_rows, clock, notes)
    in_order = sorted(
        channels.values(), key=lambda channel: (channel.quantity, channel.serial or "")
    )
    return Export(tuple(in_order), preamble.title, preamble.dialect, tuple(dict.fromkeys(notes)))


def _date_order_setting(
    columns: list[Column], general: DateOrder | None, by_serial: Mapping[str, DateOrder]
) -> DateOrder | None:
    own = {by_serial[c.serial] for c in columns if c.serial and c.serial in by_serial}
    if len(own) > 1:
        return None  # one file has one order, so settings that disagree settle nothing
    setting = own.pop() if own else general
    if setting is not None and setting not in DATE_ORDERS:
        raise ExportError(
            "ambiguous_date_order",
            f"{setting!r} is not a date order. Set `date_order` to mdy, dmy or ymd.",
        )
    return setting


def _clock(
    local_ms: Integers,
    stamps: Stamps,
    preamble: Preamble,
    lab_zone: ZoneInfo | None,
    notes: list[str],
) -> _Clock:
    newest_first = np.sign(np.diff(local_ms)).sum() < 0
    oldest_first = slice(None, None, -1 if newest_first else 1)
    utc_ms, offsets_ms = np.zeros((2, len(stamps.found)), np.int64)
    if stamps.offsets_ms is not None:
        offsets_ms = stamps.offsets_ms
    else:
        in_order = utc_offsets_ms(local_ms[oldest_first], preamble, lab_zone, notes)
        offsets_ms[stamps.found] = in_order[oldest_first]
    utc_ms[stamps.found] = local_ms - offsets_ms[stamps.found]
    seconds_printed = all(s["seconds"] for s in stamps.spellings if s["hour"])
    return _Clock(
        utc_ms, offsets_ms, oldest_first, not (local_ms % MINUTE_MS).any(), seconds_printed
    )


def _logger_rows(grid: Grid, preamble: Preamble, serial: str | None) -> Flags:
    """The rows that this logger wrote, in a file that may hold several loggers."""
    serials = [serial_of(heading) for heading in preamble.headings]
    if serial is None or set(serials) <= {serial, None}:
        return np.ones(len(grid), np.bool_)
    own = [grid.column(index) for index, other in enumerate(serials) if other == serial]
    filled: Flags = np.any([cells.where([*map(bool, cells.shapes)]) for cells in own], axis=0)
    return filled


def _empty_channel(column: Column, readings: Readings) -> Channel:
    no_times = np.zeros(0, np.int64)
    return Channel(column.quantity, column.serial, no_times, np.zeros(0), readings.resolution, None)


def _channel(
    column: Column, readings: Readings, logger_rows: Flags, clock: _Clock, notes: list[str]
) -> Channel:
    times_ms = clock.utc_ms[readings.rows]
    early_ms = 0 if clock.seconds_printed else MINUTE_MS
    if clock.whole_minutes:
        in_order = times_ms[clock.oldest_first]
        restored = restore_seconds(in_order, column.quantity, clock.seconds_printed, notes)
        times_ms = np.ascontiguousarray(restored[clock.oldest_first])
        if (restored != in_order).any():
            early_ms = int(np.diff(restored).min())
    span_ms = np.r_[clock.utc_ms[logger_rows], times_ms.max()]
    offsets_s = clock.offsets_ms[readings.rows][[times_ms.argmin(), times_ms.argmax()]] // 1000
    return Channel(
        quantity=column.quantity,
        serial=column.serial,
        times_ms=times_ms,
        values=readings.values,
        resolution=readings.resolution,
        span_ms=(int(span_ms.min()), int(span_ms.max())),
        utc_offsets_s=(int(offsets_s[0]), int(offsets_s[1])),
        early_ms=early_ms,
    )
