"""A switch of the lamp shows as a step on the desk. This pairs the two."""

from typing import NamedTuple, Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats, Times
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.events.states import ON, Timeline
from bpm_tasks.sensors.events.steps import Steps


class Switches(NamedTuple):
    times_ms: Times
    on: Flags

    @classmethod
    def of(cls, light: Timeline) -> Self:
        return cls(light.starts_ms[light.observed], light.states[light.observed] == ON)

    def where(self, which: slice | Codes) -> Switches:
        return Switches(self.times_ms[which], self.on[which])

    def shown_by(self, steps: Steps, within_ms: float, later_ms: int = 0) -> Flags:
        """For each switch, whether the desk stepped the same way, this much later."""
        rose, fell = (
            steps.where(sign * steps.lux > 0).near(self.times_ms + later_ms, within_ms)
            for sign in (1, -1)
        )
        return np.where(self.on, rose, fell)


def is_at(steps: Steps, times_ms: Times) -> Flags:
    """For each step, whether it came at one of these times, as far as two clocks can tell."""
    first = np.searchsorted(times_ms, steps.after_ms - CLOCK_SKEW_MS)
    return first < np.searchsorted(times_ms, steps.by_ms + CLOCK_SKEW_MS)


def best_run(evidence: Floats) -> tuple[float, slice]:
    """The longest of the runs of neighbours that have the highest sum."""
    so_far = np.append(0, np.cumsum(evidence))
    gains = so_far - np.minimum.accumulate(so_far)
    stop = len(gains) - 1 - int(gains[::-1].argmax())
    return float(gains[stop]), slice(int(so_far[: stop + 1].argmin()), stop)


def is_like(lux: float | Floats, size_lux: float | Floats, share: float) -> Flags:
    return np.asarray(np.abs(np.abs(lux) - size_lux) <= share * size_lux)
