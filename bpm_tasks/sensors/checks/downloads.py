"""Two downloads of one state channel that tell different stories about the same time.

A state logger writes only its changes, so such rows seldom share an instant. They would interleave.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.times import HOUR_MS, MINUTE_MS, to_ms
from bpm_tasks.lab.warehouse.binary import integers
from bpm_tasks.lab.warehouse.database import Row, Transaction
from bpm_tasks.lab.warehouse.segments import unpacked
from bpm_tasks.sensors.checks.finding import Finding
from bpm_tasks.sensors.events import states

# A spreadsheet that drops the seconds moves each change by under a minute.
LEAST_MS = 2 * MINUTE_MS


class _Download(NamedTuple):
    file: str
    first_ms: int
    last_ms: int
    timeline: states.Timeline


def contradictions(transaction: Transaction, office: str) -> Iterator[Finding]:
    rows = transaction.rows("checks.overlapping_downloads", office=office)
    for (logger, quantity), own in itertools.groupby(rows, lambda row: (row.logger, row.quantity)):
        furthest, *later = (
            _download(list(days)) for _, days in itertools.groupby(own, lambda row: row.series_id)
        )
        for download in later:
            if _disagree(furthest.timeline, download.timeline):
                since_ms, until_ms = furthest.first_ms, max(furthest.last_ms, download.last_ms)
                detail = _detail(furthest, download)
                yield Finding("contradiction", logger, quantity, since_ms, until_ms, detail)
            furthest = max(furthest, download, key=lambda each: each.last_ms)


def _download(days: list[Row]) -> _Download:
    parts = [
        (offsets_ms + np.int64(day.ms), thousandths)
        for day in days
        for offsets_ms, thousandths in (
            (integers(day.hidden_offsets_ms), integers(day.hidden_thousandths)),
            unpacked(day),
        )
    ]
    times_ms, values = map(np.concatenate, zip(*parts, strict=True))
    order, span_ms = (
        np.argsort(times_ms, kind="stable"),
        (to_ms(days[0].first_at), to_ms(days[0].last_at)),
    )
    channel = states.StateChannel(times_ms[order], values[order], np.array([span_ms]))
    return _Download(days[0].file, *span_ms, states.timeline(channel))


def _disagree(one: states.Timeline, other: states.Timeline) -> bool:
    starts_ms = np.union1d(one.starts_ms, other.starts_ms)
    both = np.array([each.state_at(starts_ms[:-1]) for each in (one, other)])
    differ = (both[0] != both[1]) & (both != states.UNKNOWN).all(axis=0)
    return bool((np.diff(starts_ms)[differ] > LEAST_MS).any())


def _detail(one: _Download, other: _Download) -> str:
    files = f"{one.file} and {other.file}"
    if np.array_equal(one.timeline.durations_ms, other.timeline.durations_ms):
        hours = (other.first_ms - one.first_ms) / HOUR_MS
        return f"{files} have the same rows, {hours:g} h apart: one has the wrong GMT offset."
    return f"They are {files}."
