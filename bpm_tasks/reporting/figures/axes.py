"""A chart's axes: what they span, and where their ticks go."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bpm_tasks._util.arrays import Floats

_MOST_TICKS = 6
_MOST_DATES = 12


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: Mapping[float, str]
    is_log: bool = False

    @classmethod
    def linear(cls, label: str, low: float, high: float) -> Self:
        """From one round number to another, around these two."""
        least = ((high - low) or 1) / (_MOST_TICKS - 1)
        decade = 10 ** math.floor(math.log10(least))
        step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= least * 0.999)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        ticks = {at * step: f"{at * step:,.10g}" for at in range(first, last + 1)}
        return cls(label, first * step, last * step, ticks)

    @classmethod
    def log(cls, label: str, low: float, high: float) -> Self:
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        return cls(label, low, high, {10**power: f"{10**power:,}" for power in powers}, True)

    @classmethod
    def rows(cls, names: Sequence[str]) -> Self:
        """Row 0 is at the top."""
        return cls("", len(names) - 0.5, -0.5, dict(enumerate(names)))

    @classmethod
    def days(cls, first: date, count: int) -> Self:
        """Day 0 is `first`."""
        days = dict(enumerate(first + timedelta(at) for at in range(count)))
        if count > 100:
            return cls("", 0, count, {at: f"{d:%b}" for at, d in days.items() if d.day == 1})
        shown = range(0, count, math.ceil(count / _MOST_DATES))
        return cls("", 0, count, {at + 0.5: f"{days[at].day} {days[at]:%b}" for at in shown})

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies. One beyond an end is put at that end."""
        ends = self.low, self.high
        clipped = np.minimum(np.maximum(np.array(values, float, ndmin=1), min(ends)), max(ends))
        at, (low, high) = (np.log(clipped), np.log(ends)) if self.is_log else (clipped, ends)
        return np.asarray((at - low) / (high - low))


HOURS_OF_DAY = Axis("Time of day (h)", 0, 24, {hour: str(hour) for hour in range(0, 25, 6)})
