"""Scoring any model, and the baselines, on the same events."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import Factors
from bpm_tasks.method.lamp.record import OfficeRecord
from bpm_tasks.method.lightswitch import ExistingBpm
from bpm_tasks.method.scoring import baselines
from bpm_tasks.method.scoring.measures import Outcomes, brier_score, errors, with_interval
from bpm_tasks.method.scoring.names import RIVALS


class Judge:
    """Scores predictions of one record's events, which must span two days or more."""

    def __init__(self, record: OfficeRecord, factors: Factors) -> None:
        self._record, self._factors = record, factors
        self.outcomes = Outcomes.of(record.events, factors)

    @cached_property
    def _parts(self) -> dict[str, tuple[Flags, Outcomes | None]]:
        events, factors = self._record.events, self._factors
        entry, before = events["occupied"].to_numpy(bool), events["light_before"]
        parts = {
            "entries": entry,
            "switching_on": entry & before.isin([False]).to_numpy(),
            "switching_off": ~entry & before.isin([True]).to_numpy(),
        }
        return {
            name: (rows, Outcomes.of(events[rows], factors) if rows.any() else None)
            for name, rows in parts.items()
        }

    def scores(self, predicted: Floats) -> dict[str, Any]:
        """Every measure on all events and on entries; Brier where the lamp could be switched."""
        scores: dict[str, Any] = errors(predicted, self.outcomes)
        for name, (rows, part) in self._parts.items():
            measure = errors if name == "entries" else brier_score
            scores[name] = part and measure(predicted[rows], part)
        return scores

    def brier(self, predicted: Floats) -> float:
        return float(self._resampled_brier(predicted)[0])

    def baselines(self, existing: ExistingBpm) -> dict[str, Floats]:
        events, has_timer = self._record.events, self._record.timer_min() is not None
        lux = events["work_area_lux"].to_numpy(float)
        return {
            "hunt": hunt(lux),
            **({} if existing is hunt else {"existing_bpm": existing(lux)}),
            "lightswitch_2002": baselines.lightswitch_2002(events, has_timer),
            "follows_presence": baselines.follows_presence(events, has_timer),
            "base_rate": baselines.base_rate(events),
            "logistic_regression": baselines.logistic_regression(events, self._factors),
        }

    def verdict(self, predicted: Floats, others: Mapping[str, Floats]) -> dict[str, Any]:
        """The share of the strongest rival's Brier score that is gone, with its 95% interval."""
        rival = min(RIVALS, key=lambda name: self.brier(others[name]))
        ours, theirs = self._resampled_brier(predicted), self._resampled_brier(others[rival])
        gain = with_interval("gain", (theirs - ours) / theirs.clip(min=1e-3))
        return {"baseline": rival, "baseline_brier": float(theirs[0]), **gain}

    def gain(self, with_it: list[Floats], without: list[Floats]) -> dict[str, float]:
        """How much lower the best Brier score of one set is than the best of the other."""
        ours, theirs = (self._resampled_brier(min(s, key=self.brier)) for s in (with_it, without))
        brier, low, high = with_interval("brier", theirs - ours).values()
        return {"brier": brier, "low": low, "high": high}

    def _resampled_brier(self, predicted: Floats) -> Floats:
        return np.asarray(self.outcomes.mean((predicted - self.outcomes.light_on) ** 2))
