"""Cuts the simulated loggers' recordings into the files that someone would download."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bpm_tasks._util.times import MINUTE_MS, SECOND_MS
from bpm_tasks.demo.loggers import U12, UX90


class Export(NamedTuple):
    file_name: str
    content: bytes
    downloaded_at: datetime

    def write(self, folder: Path) -> Path:
        """Save the file, dated as of its download."""
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / self.file_name
        path.write_bytes(self.content)
        os.utime(path, (self.downloaded_at.timestamp(),) * 2)
        return path


def downloads(
    loggers: Sequence[U12 | UX90],
    span_ms: tuple[int, int],
    zone: ZoneInfo,
    every_ms: int,
    overlap_ms: int,
) -> Iterator[Export]:
    """Every logger's files in download order. A U12 that would fill up is emptied sooner."""
    start_ms, end_ms = span_ms
    visits = []
    for logger in loggers:
        period_ms = every_ms
        if isinstance(logger, U12):
            period_ms = min(period_ms, logger.longest_download_ms() - overlap_ms)
        if period_ms < MINUTE_MS or overlap_ms < 0:
            raise ValueError(
                "Downloads must be at least a minute apart, "
                "and overlap by zero or more but less than a U12 holds."
            )
        for since_ms in range(start_ms, end_ms, period_ms):
            first_ms = max(since_ms - overlap_ms, start_ms)
            visits.append((min(since_ms + period_ms, end_ms), first_ms, logger))

    for last_ms, first_ms, logger in sorted(visits, key=lambda visit: visit[0]):
        downloaded_at = datetime.fromtimestamp(last_ms / SECOND_MS, UTC)
        # HOBOware keeps the offset of a download's start through any change of the clocks.
        offset = datetime.fromtimestamp(first_ms / SECOND_MS, zone).utcoffset() or timedelta(0)
        yield Export(
            f"simulated_{logger.place}_{logger.model}_{logger.serial}_"
            f"{downloaded_at:%Y-%m-%dT%H%M%SZ}.csv",
            logger.download(first_ms, last_ms, offset),
            downloaded_at,
        )
