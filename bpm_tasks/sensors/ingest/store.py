"""Putting one file's outcome in the warehouse, and taking it out."""

from collections import defaultdict
from datetime import datetime

from bpm_tasks._util.times import from_ms, to_ms
from bpm_tasks.lab.warehouse.binary import copy_rows, integers
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.ingest.interpret import Outcome
from bpm_tasks.sensors.ingest.merge import Segment, Series, merge, split_into_days


def remove(transaction: Transaction, sha256: str) -> None:
    for vacated in transaction.rows("ingest.remove_export", sha256=sha256):
        _merge_days(transaction, vacated.logger, vacated.quantity, vacated.midnights, [])


def store(transaction: Transaction, outcome: Outcome) -> None:
    sha256 = outcome.entry.sha256
    transaction.run(
        "ingest.add_export",
        sha256=sha256,
        paths=list(outcome.entry.paths),
        state=outcome.state,
        reason=outcome.reason,
        serials=list(outcome.serials),
        read_key=outcome.read_key,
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
            integers(row.offsets_ms),
            integers(row.thousandths),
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
            segment.offsets_ms,
            segment.thousandths,
            segment.hidden_offsets_ms,
            segment.hidden_thousandths,
            segment.conflicts,
        )
        for segment in merged
        if segment not in stored
    )
    transaction.copy("ingest.copy_segments", copy_rows(rows))
