"""Choosing among the mixture ratios without flattering the one that is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats


@dataclass(frozen=True, eq=False)
class Ratios:
    """Each ratio's predictions of some events, with each event's outcome and day."""

    predicted: Mapping[float, Floats]
    light_on: Floats
    days: Codes

    @cached_property
    def best(self) -> float:
        return min(self.predicted, key=lambda alpha: self._error(self.predicted[alpha]))

    @cached_property
    def chosen_by_other_days(self) -> Floats:
        """For each event, the ratio with the lowest Brier score on the other days."""
        day = np.unique(self.days, return_inverse=True)[1]
        errors = ((each - self.light_on) ** 2 for each in self.predicted.values())
        daily = np.array([np.bincount(day, error) for error in errors])
        choice = (daily.sum(axis=1, keepdims=True) - daily).argmin(axis=0)
        return np.asarray(np.array(list(self.predicted))[choice[day]])

    @property
    def cross_validated(self) -> Floats:
        return self._predicted_by(self.chosen_by_other_days)

    def stand_ins(self, alpha: float) -> Floats:
        """For each event, the ratio whose prediction counts as this ratio's.

        The best ratio is partly the luckiest on these events, so it is judged by choosing on the
        other days. The rest were not chosen on these events, and keep their own predictions.
        """
        return self.chosen_by_other_days if alpha == self.best else np.full(len(self.days), alpha)

    def held_out(self, alpha: float) -> Floats:
        return self._predicted_by(self.stand_ins(alpha))

    def _predicted_by(self, alphas: Floats) -> Floats:
        return np.select([alphas == alpha for alpha in self.predicted], [*self.predicted.values()])

    def _error(self, predicted: Floats) -> float:
        return float(((predicted - self.light_on) ** 2).sum())
