"""The simulated HOBO loggers: what each records, and how a download of it looks."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import DAY_MS, MINUTE_MS
from bpm_tasks.demo.hoboware import coded, hoboware_csv
from bpm_tasks.demo.presence import Toggles

U12_MOST_ROWS = 43_000
U12_MOST_LUX = 32_280
U12_LEVELS = 4096
# Each level is reported at its middle, so that darkness reads 3.9 lux.
U12_STEP_LUX = U12_MOST_LUX / (U12_LEVELS - 0.5)
U12_NOISE = 0.005
LUX_PER_UNIT = {"Lux": 1.0, "lum/ft²": 10.7639}
MOST_DRIFT = MINUTE_MS / (30 * DAY_MS)
# A longer simulation stands for clocks that are set again now and then.
MOST_CLOCK_ERROR_MS = 2 * MINUTE_MS


@dataclass(frozen=True, eq=False)
class UX90:
    """Logs changes of light state and occupancy, and both in its first and last rows."""

    model: ClassVar[str] = "ux90"
    serial: str
    place: str
    light: Toggles
    motion: Toggles

    def download(self, first_ms: int, last_ms: int, utc_offset: timedelta) -> bytes:
        changes_ms = np.concatenate([self.light.times_ms, self.motion.times_ms])
        inside = (first_ms < changes_ms) & (changes_ms < last_ms)
        times_ms = np.union1d(changes_ms[inside], [first_ms, last_ms])

        def column(signal: Toggles) -> pa.Array:
            stated = np.isin(times_ms, signal.times_ms)
            stated[[0, -1]] = True
            return coded(["0.00", "1.00", ""], np.where(stated, signal.at(times_ms), 2))

        series = {"Light": column(self.light), "Occupancy": column(self.motion)}
        return hoboware_csv(self.serial, utc_offset, times_ms, series)


@dataclass(frozen=True, eq=False)
class U12:
    """Samples temperature, humidity and illuminance at a fixed interval of its own clock."""

    model: ClassVar[str] = "u12"
    serial: str
    place: str
    unit: str
    times_ms: Times
    levels: NDArray[np.int16]

    def longest_download_ms(self) -> int:
        return (U12_MOST_ROWS - 1) * int(self.times_ms[1] - self.times_ms[0])

    def download(self, first_ms: int, last_ms: int, utc_offset: timedelta) -> bytes:
        rows = slice(*np.searchsorted(self.times_ms, [first_ms, last_ms + 1]))
        times_ms = self.times_ms[rows]
        warmth = np.rint(40 - 40 * np.cos(2 * np.pi * (times_ms / DAY_MS - 0.4))).astype(np.int8)
        series = {
            "Temp, °F": coded([f"{70.2 + 0.043 * step:.3f}" for step in range(81)], warmth),
            "RH, %": coded([f"{54.8 - 0.091 * step:.3f}" for step in range(81)], warmth),
            f"Intensity, {self.unit}": coded(_level_texts(self.unit), self.levels[rows]),
        }
        return hoboware_csv(self.serial, utc_offset, times_ms, series)


def u12_levels(
    times_ms: Times, lux_at: Callable[[Times], Floats], rng: np.random.Generator
) -> NDArray[np.int16]:
    """What a U12 stores at each time of its drifting clock."""
    elapsed_ms = times_ms - times_ms[0]
    drift = rng.uniform(-1, 1) * min(MOST_DRIFT, MOST_CLOCK_ERROR_MS / elapsed_ms[-1])
    lux = lux_at(times_ms + (drift * elapsed_ms).astype(np.int64))
    lux = lux * rng.normal(1, U12_NOISE, len(lux))
    return (lux / U12_STEP_LUX).clip(0, U12_LEVELS - 1).astype(np.int16)


@cache
def _level_texts(unit: str) -> pa.Array:
    step = U12_STEP_LUX / LUX_PER_UNIT[unit]
    return pa.array(f"{(level + 0.5) * step:.1f}" for level in range(U12_LEVELS))
