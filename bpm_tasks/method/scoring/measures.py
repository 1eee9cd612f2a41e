"""How far predictions are from what the office did, with intervals from resampling whole days.

Events of one day share weather and mood, so days are what is taken as independent.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks.method.factors import WORK_AREA, Factors

RESAMPLES = 1000
CALIBRATION_BINS = 5
# A certain prediction that turns out wrong would make the log loss infinite.
LOG_LOSS_FLOOR = 1e-3
# Halfway between the experiment's 200, 500 and 700 lux.
WORK_AREA_EDGES_LUX = (350, 600)


@dataclass(frozen=True)
class Outcomes:
    """What the office did at a set of events, grouped by day and by context."""

    light_on: Floats
    day: Codes
    context: Codes
    day_weights: Floats  # The days as they are, then one row for each resample.

    @classmethod
    def of(cls, events: pd.DataFrame, factors: Factors) -> Outcomes:
        day, days = pd.factorize(events["day"])
        levels = events.reindex(columns=factors.columns)
        levels[WORK_AREA.column] = np.digitize(levels[WORK_AREA.column], WORK_AREA_EDGES_LUX)
        codes = [pd.factorize(levels[column].to_numpy())[0] for column in factors.columns]
        context = np.unique(codes, axis=1, return_inverse=True)[1].ravel()
        return cls(
            events["light_on"].to_numpy(float),
            np.asarray(day, np.intp),
            np.asarray(context, np.intp),
            resampling_weights(len(days)),
        )

    def daily(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.day, values), dtype=float)

    def totals(self, values: Floats, group: Codes) -> Floats:
        """The sum of `values` in each group (columns) under each weighting of days (rows)."""
        table = np.zeros((self.day_weights.shape[1], group.max() + 1))
        np.add.at(table, (self.day, group), values)
        return self.day_weights @ table

    def mean(self, values: Floats) -> Floats:
        counts = self.day_weights @ self.daily(np.ones(len(values)))
        return np.asarray(self.day_weights @ self.daily(values) / counts)


@lru_cache(maxsize=32)
def resampling_weights(units: int) -> Floats:
    """How often each unit counts: once in the first row, and as it was drawn in each other."""
    drawn = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), RESAMPLES)
    return np.vstack([np.ones(units), drawn])


def with_interval(name: str, resampled: Floats) -> dict[str, float]:
    low, high = np.quantile(resampled[1:], [0.025, 0.975])
    return {name: float(resampled[0]), f"{name}_low": float(low), f"{name}_high": float(high)}


def brier_score(predicted: Floats, outcomes: Outcomes) -> dict[str, float]:
    return with_interval("brier", outcomes.mean((predicted - outcomes.light_on) ** 2))


def errors(predicted: Floats, outcomes: Outcomes) -> dict[str, float]:
    """Each measure of error, with its 95% interval as `NAME_low` and `NAME_high`.

    `calibration_error` is the gap between predicted and observed frequency in five bands of
    prediction, weighted by their events. `context_mae` is the paper's measure: that gap in each
    context, all contexts weighing the same.
    """
    miss, ones = predicted - outcomes.light_on, np.ones(len(predicted))
    chance_of_outcome = np.clip(1 - np.abs(miss), LOG_LOSS_FLOOR, 1)
    bands = calibration_band(predicted)
    off_in_bands = np.abs(outcomes.totals(miss, bands)).sum(axis=1)
    in_context = outcomes.totals(ones, outcomes.context)
    off_in_context = np.abs(outcomes.totals(miss, outcomes.context)) / np.maximum(in_context, 1)
    return {
        **brier_score(predicted, outcomes),
        **with_interval("log_loss", outcomes.mean(-np.log(chance_of_outcome))),
        **with_interval("calibration_error", off_in_bands / in_context.sum(axis=1)),
        **with_interval("context_mae", off_in_context.sum(axis=1) / (in_context > 0).sum(axis=1)),
    }


def calibration_band(predicted: Floats) -> Codes:
    return np.minimum(predicted * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
