"""The simulated years in figures."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Floats

INTERVAL = 0.95


class Band(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, years: Floats, possible_years: Floats | None = None) -> Band:
        """The years' mean, and the range that holds `INTERVAL` of either set of years."""
        tails = [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2]
        sets = [years] if possible_years is None else [years, possible_years]
        ends = np.concatenate([np.quantile(each, tails) for each in sets])
        return cls(*map(rounded, (years.mean(), ends.min(), ends.max())))

    def __str__(self) -> str:
        return f"{self.mean:z,.0f} ({self.low:z,.0f} to {self.high:z,.0f})"


def rounded(value: float) -> float:
    return round(float(value), 3) + 0  # Adding 0 turns -0.0 into 0.0.
