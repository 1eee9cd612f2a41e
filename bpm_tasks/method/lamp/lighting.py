"""When a lamp was lit, in each of several runs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats


@dataclass(frozen=True, eq=False)
class Lighting:
    """Each array has a value for each lit stretch. They are in order of run, then of time."""

    runs: int
    run: Codes
    on_h: Floats
    off_h: Floats

    @property
    def lit_hours(self) -> Floats:
        return self._sums(self.off_h - self.on_h)

    @property
    def switch_ons(self) -> Floats:
        return np.diff(np.searchsorted(self.run, np.arange(self.runs + 1))).astype(float)

    def weighted_hours(self, hourly_weights: Floats) -> Floats:
        """The lit hours, with each hour from 0 counting for so much."""
        before = np.append(0, np.cumsum(hourly_weights))
        first, last = self.on_h.astype(np.intp), self.off_h.astype(np.intp)
        weighted_h = before[last] - before[first]
        weighted_h += (self.off_h - last) * hourly_weights.take(last, mode="clip")
        return self._sums(
            weighted_h - (self.on_h - first) * hourly_weights.take(first, mode="clip")
        )

    def first_run(self) -> Self:
        own = self.run == 0
        return type(self)(1, self.run[own], self.on_h[own], self.off_h[own])

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self.run, values, self.runs).astype(float)


def hourly_shares(lamps: list[Lighting], hours: int) -> Floats:
    """The share of each hour from 0 in which a lamp is lit, as the mean of all these runs."""
    total = np.zeros(hours + 1)
    for sign, times_h in (
        (1, np.concatenate([each.on_h for each in lamps])),
        (-1, np.concatenate([each.off_h for each in lamps])),
    ):
        # A switch counts for all of its own hour and the later ones, less the part before it.
        hour = times_h.astype(np.intp)
        total += sign * np.cumsum(np.bincount(hour, minlength=hours + 1))
        total -= sign * np.bincount(hour, times_h - hour, hours + 1)
    return (total[:-1] / sum(each.runs for each in lamps)).clip(0, 1)
