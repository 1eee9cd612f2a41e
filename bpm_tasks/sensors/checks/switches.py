"""A switch of the lamp shows as a step on the desk. This pairs the two."""

from typing import NamedTuple, Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats, Times
from bpm_tasks.sensors.events.states import ON, Timeline
from bpm_tasks.sensors.events.steps import Steps


class Switches(NamedTuple):
    times_ms: Times
    on: Flags

    @classmethod
    def of(cls, light: Timeline) -> Self:
        return cls(light.starts_ms[light.observed], light.states[light.observed] == ON)

    def where(self, which: slice | Codes) -> "Switches":
        return Switches(self.times_ms[which], self.on[which])

    def shown_by(self, steps: Steps, within_ms: float, later_ms: int = 0) -> Flags:
        """For each switch, whether the desk stepped the same way, this much later."""
        rose, fell = (
            steps.where(sign * steps.lux > 0).near(self.times_ms + later_ms, within_ms)
            for sign in (1, -1)
        )
        return np.where(self.on, rose, fell)


def is_like(lux: Floats, size_lux: float | Floats, share: float) -> Flags:
    return np.asarray(np.abs(np.abs(lux) - size_lux) <= share * size_lux)
