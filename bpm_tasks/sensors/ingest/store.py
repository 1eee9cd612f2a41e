"""Putting one file's outcome in the warehouse, and taking it out."""

import zlib
from collections import defaultdict
from datetime import datetime

import numpy as np

from bpm_tasks._util.times import DAY_MS, from_ms, to_ms
from bpm_tasks.lab.warehouse.binary import copy_rows, integers
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.lab.warehouse.segments import columns, unpacked
from bpm_tasks.sensors.events.states import NO_VALUE
from bpm_tasks.sensors.ingest.merge import Segment, Series, merge, split_into_days
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.tables.channel import TableChannel
from bpm_tasks.sensors.tables.uptime import pulses_ms


def remove(transaction: Transaction, sha256: str) -> None:
    for vacated in transaction.rows("ingest.remove_export", sha256=sha256):
        _merge_days(transaction, vacated.logger, vacated.quantity, vacated.midnights, [])


def store(transaction: Transaction, outcome: Outcome) -> int:
    """Returns the number of readings."""
    sha256, readings = outcome.entry.sha256, 0
    transaction.run(
        "ingest.add_export",
        sha256=sha256,
        paths=list(outcome.entry.paths),
        state=outcome.state,
        reason=outcome.reason,
        serials=list(outcome.serials),
        read_key=outcome.read_key,
        replaced_by=outcome.replaced_by,
        table_rows=outcome.table_rows,
    )
    for logger, channel in outcome.channels:
        assert channel.span_ms is not None
        first_ms, last_ms = channel.span_ms
        series_id = transaction.run(
            "ingest.add_series",
            sha256=sha256,
            logger=logger,
            serial=channel.serial,
            quantity=channel.quantity,
            resolution=channel.resolution,
            early_ms=channel.early_ms,
            first_at=from_ms(first_ms),
            last_at=from_ms(last_ms),
        ).scalar_one()
        series = Series(series_id, channel.resolution, channel.early_ms, first_ms, last_ms, sha256)
        added = split_into_days(series, channel.times_ms, channel.values)
        midnights = [from_ms(segment.midnight_ms) for segment in added]
        _merge_days(transaction, logger, channel.quantity, midnights, added)
        readings += int(np.count_nonzero(channel.values != NO_VALUE))
        if isinstance(channel, TableChannel):
            transaction.run(
                "tables.add_series",
                series_id=series_id,
                step_ms=channel.step_ms,
                poll_ms=channel.poll_ms,
                low=channel.low,
                high=channel.high,
                day_digests=_day_digests(added),
            )
    for file in outcome.tables:
        pulses = pulses_ms(file.minutes_ms)
        transaction.run(
            "tables.add_file",
            sha256=sha256,
            table=file.table,
            sensors=sorted(file.sensors),
            first_ms=int(file.minutes_ms[0]),
            last_ms=int(file.minutes_ms[-1]),
            pulses_ms=pulses.astype("<i8").tobytes(),
            problems=file.problems,
        )
    return readings


def _day_digests(segments: list[Segment]) -> list[int | None]:
    first_ms = segments[0].series.first_ms // DAY_MS * DAY_MS
    digests = {
        each.midnight_ms: zlib.crc32(each.offsets_ms.data) << 31 ^ zlib.crc32(each.thousandths.data)
        for each in segments
    }
    return [digests.get(ms) for ms in range(first_ms, max(digests) + 1, DAY_MS)]


def _merge_days(
    transaction: Transaction,
    logger: str,
    quantity: str,
    midnights: list[datetime],
    added: list[Segment],
) -> None:
    stored = {
        Segment(
            Series(
                row.series_id,
                row.resolution,
                row.early_ms,
                to_ms(row.first_at),
                to_ms(row.last_at),
                row.sha256,
            ),
            to_ms(row.midnight),
            *unpacked(row),
            integers(row.hidden_offsets_ms),
            integers(row.hidden_thousandths),
            row.conflicts,
        )
        for row in transaction.rows(
            "ingest.segments", logger=logger, quantity=quantity, midnights=midnights
        )
    }
    days = defaultdict(list)
    for segment in [*stored, *added]:
        days[segment.midnight_ms].append(segment)
    merged = [segment for day in days.values() for segment in merge(day)]
    if outdated := list(stored.difference(merged)):
        transaction.run(
            "ingest.remove_segments",
            series_ids=[segment.series.series_id for segment in outdated],
            midnights=[from_ms(segment.midnight_ms) for segment in outdated],
        )
    rows = (
        (
            segment.series.series_id,
            from_ms(segment.midnight_ms),
            *columns(segment.offsets_ms, segment.thousandths),
            segment.hidden_offsets_ms,
            segment.hidden_thousandths,
            segment.conflicts,
        )
        for segment in merged
        if segment not in stored
    )
    transaction.copy("ingest.copy_segments", copy_rows(rows))
