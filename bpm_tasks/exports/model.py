"""What the reader returns."""

# Notebooks inspect `to_pandas`, whose type is imported only for the type checker.
from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Quantity = Literal["illuminance", "occupancy", "light_state"]
Dialect = Literal["hoboware", "hobomobile", "hoboconnect", "hobolink", "plain"]


@dataclass(frozen=True, eq=False)
class Channel:
    """One logger's readings of one quantity, in the file's row order, duplicates kept."""

    quantity: Quantity
    serial: str | None
    times_ms: NDArray[np.int64]
    """Milliseconds since the epoch, UTC."""
    values: NDArray[np.float64]
    """Lux, or 0 and 1 for a state."""
    resolution: float
    """Lux that the last printed digit is worth; 0 for a state."""
    span_ms: tuple[int, int] | None
    """The logger's earliest and latest row, blank or not; None without readings."""
    utc_offsets_s: tuple[int, int] = (0, 0)
    """The file's offset from UTC at the earliest and at the latest reading."""
    early_ms: int = 0
    """Each time may be early by less than this, if a spreadsheet dropped the seconds."""


@dataclass(frozen=True, eq=False)
class Export:
    """The light and occupancy channels of one file."""

    channels: tuple[Channel, ...]
    title: str | None = None
    dialect: Dialect = "plain"
    notes: tuple[str, ...] = ()
    """What was left out, restored or assumed, in words for the user."""

    def summary(self) -> list[dict[str, Any]]:
        """Quantity, serial, count, first and last local time, and sum of each channel."""
        return [_summarise(channel) for channel in self.channels]

    def to_pandas(self) -> pd.DataFrame:
        """One row a reading: `quantity`, `serial`, `observed_at` (UTC) and `value`."""
        import pandas as pd

        frames = [
            pd.DataFrame(
                {
                    "quantity": channel.quantity,
                    "serial": channel.serial,
                    "observed_at": pd.to_datetime(channel.times_ms, unit="ms", utc=True),
                    "value": channel.values,
                }
            )
            for channel in self.channels
        ]
        return pd.concat(frames, ignore_index=True)


def _summarise(channel: Channel) -> dict[str, Any]:
    times_ms, (first_offset_s, last_offset_s) = channel.times_ms, channel.utc_offsets_s
    return {
        "quantity": channel.quantity,
        "serial": channel.serial,
        "count": len(times_ms),
        "first": _iso(times_ms.min(), first_offset_s) if len(times_ms) else None,
        "last": _iso(times_ms.max(), last_offset_s) if len(times_ms) else None,
        "sum": round(float(channel.values.sum()), 4),
    }


def _iso(time_ms: np.int64, offset_s: int) -> str:
    zone = timezone(timedelta(seconds=offset_s))
    return datetime.fromtimestamp(int(time_ms) / 1000, zone).isoformat()
