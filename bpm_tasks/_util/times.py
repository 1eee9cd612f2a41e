"""Units of time, and instants as UTC milliseconds since 1970, which is how arrays hold them."""

from datetime import UTC, datetime, timedelta
from typing import Literal

DateOrder = Literal["mdy", "dmy", "ymd"]

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_ms(instant: datetime) -> int:
    return (instant - _EPOCH) // timedelta(milliseconds=1)


def from_ms(ms: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=int(ms))
