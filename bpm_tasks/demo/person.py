"""A simulated person, who differs from our model in ways that real people do.

Their threshold moves with the day's mood, they switch off by how long they expect to be away, they
wait a while before switching on at dusk, and they answer somewhat differently in a virtual room.
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.demo.habits import Situation

_normal_below = NormalDist().cdf
MOOD_DEVIATION = 0.15  # Of the threshold's logarithm, from day to day.


@dataclass(frozen=True)
class Person:
    """The defaults are the demo's occupant."""

    threshold_lux: float = 450  # With this much daylight they switch on at half of their entries.
    vagueness: float = 0.35  # The deviation of their sense of the daylight, in its logarithm.
    habit_share: float = 0.05  # Of entries at which they switch on without thinking.
    tolerated_absence_min: float = 50  # They switch off for half of the absences of this length.
    forgetfulness: float = 0.03  # The chance of leaving it on however long they will be away.
    patience_min: float = 40  # How long they sit in the gloom, on average.
    notices_sun_h: float = math.inf  # How long until they switch off in a bright room.
    has_cleaner: bool = False  # Who switches off late in the evening, on most days.
    vr_threshold_factor: float = 0.7
    vr_absence_factor: float = 0.5
    seed: int = 0

    @classmethod
    def at_random(cls, seed: int) -> Self:
        rng = np.random.default_rng([seed, 11])

        def between(low: float, high: float) -> float:
            return math.exp(rng.uniform(math.log(low), math.log(high)))

        return cls(
            threshold_lux=between(120, 900),
            vagueness=rng.uniform(0.25, 0.5),
            habit_share=rng.uniform(0, 0.15),
            tolerated_absence_min=between(10, 180),
            forgetfulness=between(0.005, 0.08),
            patience_min=between(10, 120),
            notices_sun_h=between(2, 20) if rng.random() < 0.5 else math.inf,
            has_cleaner=bool(rng.random() < 1 / 3),
            vr_threshold_factor=rng.lognormal(0, 0.35),
            vr_absence_factor=rng.lognormal(0, 0.6),
            seed=seed,
        )

    def in_vr(self) -> Self:
        """Someone who knows that they are watched forgets less."""
        return replace(
            self,
            threshold_lux=self.threshold_lux * self.vr_threshold_factor,
            tolerated_absence_min=self.tolerated_absence_min * self.vr_absence_factor,
            forgetfulness=self.forgetfulness / 2,
        )

    def __call__(self, situation: Situation) -> float:
        threshold_lux = self._threshold_lux(situation.time.timestamp())
        if situation.occupied and situation.lamp_was_on:
            is_plainly_needless = situation.daylight_lux > 2 * threshold_lux
            return 0.8 if is_plainly_needless and self.notices_sun_h < math.inf else 1.0
        if situation.occupied:
            gloom = math.log(threshold_lux / max(situation.daylight_lux, 0.1)) / self.vagueness
            return self.habit_share + (1 - self.habit_share) * _normal_below(gloom)
        if not situation.lamp_was_on:
            return 0.0
        # They know only roughly how long they will be, but they know when they are going home.
        length = math.log(situation.absence_s / 60 / self.tolerated_absence_min)
        means_to = 1 if situation.kind == "departure" else _normal_below(length / 1.2)
        return 1 - means_to * (1 - self.forgetfulness)

    def switches_in_stay(
        self, times_s: Floats, daylight_lux: Floats, is_lit: bool, rng: np.random.Generator
    ) -> list[int]:
        """When they get up to switch, given the daylight at each minute."""
        threshold_lux, draws = self._threshold_lux(times_s[0]), rng.random(len(times_s))
        wants_on = (daylight_lux < 0.7 * threshold_lux) & (draws < 1 / self.patience_min)
        wants_off = (daylight_lux > 2 * threshold_lux) & (draws < 1 / 60 / self.notices_sun_h)
        switches_s = []
        for minute in np.flatnonzero(wants_on | wants_off):
            if wants_on[minute] != is_lit:
                switches_s.append(int(times_s[minute]))
                is_lit = not is_lit
        return switches_s

    def _threshold_lux(self, time_s: float) -> float:
        day = int((time_s - 8 * 3600) // 86_400)  # It changes at night in the simulated office.
        mood = np.random.default_rng([self.seed, day]).normal(0, MOOD_DEVIATION)
        return self.threshold_lux * math.exp(mood)
