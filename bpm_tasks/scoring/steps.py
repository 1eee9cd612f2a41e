"""Scoring an office's stored models on its events, once for each state of the two."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date

import pandas as pd

from bpm_tasks import progress
from bpm_tasks.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.rerun import EVERYDAY, Rerun
from bpm_tasks.scoring.scorecard import SCORING_VERSION, Scorecard, scorecard
from bpm_tasks.training.stored import ModelKey, models_of, stored_network, stored_training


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


def scored_events(lab: Lab, office: str, rerun: Rerun = EVERYDAY) -> pd.DataFrame:
    with lab.warehouse.transaction() as transaction:
        result = transaction.run(
            "scoring.events",
            office=office,
            since=rerun.since or date.min,
            until=rerun.until or date.max,
            recent_days=date.max.toordinal() if rerun.since else lab.settings.promotion.recent_days,
        )
        return pd.DataFrame(result.all(), columns=list(result.keys()))


def score(lab: Lab, office: str, training: str, rerun: Rerun = EVERYDAY) -> Scoring:
    events = scored_events(lab, office, rerun)
    events_hash = hashlib.sha256(
        pd.util.hash_pandas_object(events).to_numpy().tobytes()
    ).hexdigest()
    scoring = digest(SCORING_VERSION, office, training, events_hash)
    if events["day"].nunique() < 2:
        return Scoring(scoring, training, events, None)
    if lab.warehouse.row("scoring.scorecard", scoring=scoring) is None:
        progress.report("Scoring against the office")
        updated = {
            model.alpha: stored_network(lab.warehouse, model).predict(events)
            for model in models_of(lab.warehouse, training)
        }
        existing = existing_bpm(stored_training(lab.warehouse, training).settings)
        card = json.dumps(scorecard(events, updated, existing))
        lab.warehouse.run(
            "scoring.add", scoring=scoring, office=office, training=training, scorecard=card
        )
    (row,) = lab.warehouse.rows("scoring.scorecard", scoring=scoring)
    return Scoring(scoring, training, events, row.scorecard)


def honest_brier(lab: Lab, scoring: Scoring, model: ModelKey) -> float | None:
    """A model's Brier score, but for one of the candidates no lower than the cross-validated one.

    The candidate that looks best on some events is partly the luckiest on them.
    """
    if scoring.card is None:
        return None
    if model.training == scoring.training:
        (own,) = (ratio for ratio in scoring.card["updated"] if ratio["alpha"] == model.alpha)
        return float(max(own["brier"], scoring.card["cross_validated"]["brier"]))
    predicted = stored_network(lab.warehouse, model).predict(scoring.events)
    return float(((predicted - scoring.events["light_on"].to_numpy(float)) ** 2).mean())
