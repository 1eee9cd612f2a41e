"""Scoring an office's stored models on its events, once for each state of the two."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date

import pandas as pd

from bpm_tasks._util import progress
from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method import versions
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.scoring.scorecard import Scorecard, scorecard
from bpm_tasks.models.run_options import Window
from bpm_tasks.models.stored import ModelKey, models_of, stored_network, stored_training


@dataclass(frozen=True)
class Scoring:
    scoring: str
    training: str
    events: pd.DataFrame
    card: Scorecard | None  # None with under two days of events.

    @property
    def summary(self) -> str:
        if self.card is None:
            return f"{len(self.events)} events are too few to score."
        return (
            f"on {self.card['events']} events of {self.card['days']} days, α = "
            f"{self.card['best_alpha']:g} is best, with a cross-validated Brier score of "
            f"{self.card['cross_validated']['brier']:.3f}. Hunt's is "
            f"{self.card['baselines']['hunt']['brier']:.3f}."
        )


class Scorer:
    """Scores one office's models. It reads the events again only if they have changed."""

    def __init__(self, lab: Lab, office: str) -> None:
        self._lab, self._office = lab, office
        self._events: dict[tuple[Window | None, str], tuple[pd.DataFrame, str]] = {}

    def score(self, training: str, window: Window | None = None) -> Scoring:
        warehouse, (events, events_hash) = self._lab.warehouse, self._events_and_hash(window)
        scoring = digest(versions.SCORING_VERSION, self._office, training, events_hash)
        if events["day"].nunique() < 2:
            return Scoring(scoring, training, events, None)
        if warehouse.row("scoring.scorecard", scoring=scoring) is None:
            progress.report("Scoring against the office")
            card = json.dumps(self._scorecard(training, events))
            warehouse.run(
                "scoring.add",
                scoring=scoring,
                office=self._office,
                training=training,
                scorecard=card,
            )
        (row,) = warehouse.rows("scoring.scorecard", scoring=scoring)
        return Scoring(scoring, training, events, row.scorecard)

    def honest_brier(self, scoring: Scoring, model: ModelKey) -> float | None:
        """A model's Brier score, but for a candidate no lower than the cross-validated one.

        The candidate that looks best on some events is partly the luckiest on them.
        """
        if scoring.card is None:
            return None
        if model.training == scoring.training:
            (own,) = (ratio for ratio in scoring.card["updated"] if ratio["alpha"] == model.alpha)
            return float(max(own["brier"], scoring.card["cross_validated"]["brier"]))
        predicted = stored_network(self._lab.warehouse, model).predict(scoring.events)
        return float(((predicted - scoring.events["light_on"].to_numpy(float)) ** 2).mean())

    def _scorecard(self, training: str, events: pd.DataFrame) -> Scorecard:
        warehouse = self._lab.warehouse
        updated = {
            model.alpha: stored_network(warehouse, model).predict(events)
            for model in models_of(warehouse, training)
        }
        stored = stored_training(warehouse, training)
        return scorecard(events, updated, existing_bpm(stored.settings), stored.synthetic.factors)

    def _events_and_hash(self, window: Window | None) -> tuple[pd.DataFrame, str]:
        since, until = (window.since, window.until) if window else (None, None)
        recent_days = date.max.toordinal() if since else self._lab.settings.promotion.recent_days
        with self._lab.warehouse.transaction("REPEATABLE READ") as transaction:
            key = window, transaction.run("events.fingerprint", office=self._office).scalar_one()
            if key not in self._events:
                events = transaction.frame(
                    "scoring.events",
                    office=self._office,
                    since=since or date.min,
                    until=until or date.max,
                    recent_days=recent_days,
                )
                rows = pd.util.hash_pandas_object(events).to_numpy().tobytes()
                self._events[key] = events, hashlib.sha256(rows).hexdigest()
        return self._events[key]
