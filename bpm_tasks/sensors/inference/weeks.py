"""Keeping the inferred lamp in step with its readings, by redoing the weeks that changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from bpm_tasks._util.digests import digest
from bpm_tasks._util.times import DAY_MS, to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events.channels import OfficeChannel
from bpm_tasks.sensors.inference.desk import (
    WEEK_MS,
    WEEKS_AFTER,
    WEEKS_BEFORE,
    Stretch,
    infer_week,
    window_ms,
)
from bpm_tasks.sensors.inference.trace import Trace, by_minute, joined

Failures = Mapping[str, Sequence[tuple[int, int]]]  # Each logger's stretches that failed a check.


def infer_changed_weeks(
    transaction: Transaction, office: str, channels: Sequence[OfficeChannel]
) -> None:
    """The office's days must be signed, and its checks run, before this."""
    desks = [c for c in channels if (c.place, c.quantity) == ("desk", "illuminance")]
    failed_ms: dict[str, list[tuple[int, int]]] = {desk.logger: [] for desk in desks}
    for logger, since, until in transaction.rows("lamp.failed_illuminance", office=office):
        failed_ms.get(logger, []).append((to_ms(since), to_ms(until)))
    signatures = _signatures(
        dict(transaction.rows("lamp.day_signatures", office=office)), failed_ms
    )
    stored = dict(transaction.rows("lamp.week_signatures", office=office))
    changed = sorted(signatures.items() - stored.items())
    outdated = [week for week, _ in stored.items() - signatures.items()]
    transaction.run("lamp.remove_weeks", office=office, weeks=outdated)
    transaction.insert("lamp.add_weeks", ((office, *row) for row in changed))
    for desk in desks:
        found = _infer(transaction, desk, [week for week, _ in changed], failed_ms[desk.logger])
        rows = [(office, week, desk.logger, *stretch) for week, stretch in found]
        transaction.insert("lamp.add_inferred", rows)


def stored_stretches(transaction: Transaction, office: str) -> list[list[Stretch]]:
    """Each desk's, in order."""
    by_logger = defaultdict(list)
    for logger, *stretch in transaction.rows("lamp.inferred", office=office):
        by_logger[logger].append(Stretch(*stretch))
    return list(by_logger.values())


def _signatures(day_signatures: Mapping[int, str], failed_ms: Failures) -> dict[int, str]:
    """For each week with data, a fingerprint of all that its result depends on."""
    signatures = {}
    for week in {day * DAY_MS // WEEK_MS for day in day_signatures}:
        since_ms, until_ms = window_ms(week)
        days = [day_signatures.get(day) for day in range(since_ms // DAY_MS, until_ms // DAY_MS)]
        failures = [
            (logger, first_ms, min(last_ms, until_ms))
            for logger, stretches_ms in failed_ms.items()
            for first_ms, last_ms in stretches_ms
            if first_ms < until_ms and last_ms + DAY_MS > since_ms
        ]
        signatures[week] = digest(days, failures)
    return signatures


def _infer(
    transaction: Transaction,
    desk: OfficeChannel,
    weeks: Sequence[int],
    failed_ms: Sequence[tuple[int, int]],
) -> Iterator[tuple[int, Stretch]]:
    @lru_cache(WEEKS_BEFORE + 1 + WEEKS_AFTER)
    def read(week: int) -> tuple[Trace, Trace]:
        readings = Trace(*desk.readings(transaction, week * WEEK_MS, (week + 1) * WEEK_MS))
        return readings, by_minute(readings)

    for week in weeks:
        if desk.since_ms < (week + 1) * WEEK_MS and week * WEEK_MS < desk.until_ms:
            window = [read(each) for each in range(week - WEEKS_BEFORE, week + WEEKS_AFTER + 1)]
            minutes = joined([minutes for _, minutes in window])
            readings = joined([each for each, _ in window[WEEKS_BEFORE - 1 : WEEKS_BEFORE + 2]])
            for stretch in infer_week(week, minutes, readings, failed_ms):
                yield week, stretch
