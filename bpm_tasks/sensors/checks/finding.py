"""A stretch of time in which a check doubts a logger."""

from typing import NamedTuple


class Finding(NamedTuple):
    finding: str
    logger: str
    quantity: str
    since_ms: int
    until_ms: int
    detail: str | None = None  # What was measured, and the remedy if it depends on that.
