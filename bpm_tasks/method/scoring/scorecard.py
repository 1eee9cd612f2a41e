"""Every updated BPM and baseline, scored on the same events."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.existing import ExistingBpm, hunt
from bpm_tasks.method.factors import Factors
from bpm_tasks.method.scoring import baselines
from bpm_tasks.method.scoring.measures import Outcomes, chosen_without_each_day, errors

Scorecard = dict[str, Any]


def scorecard(
    events: pd.DataFrame, updated: Mapping[float, Floats], existing: ExistingBpm, factors: Factors
) -> Scorecard:
    """`updated` has each ratio's predictions. `events` must span two days or more.

    Picking a ratio and scoring it on the same events flatters it, so `cross_validated` scores
    each day with the ratio that the other days pick.
    """
    outcomes = Outcomes.of(events, factors)
    entries = events["occupied"].to_numpy(bool)
    entry_outcomes = Outcomes.of(events[entries], factors) if entries.any() else None

    def scored(predicted: Floats) -> dict[str, Any]:
        at_entries = entry_outcomes and errors(predicted[entries], entry_outcomes)
        return {**errors(predicted, outcomes), "entries": at_entries}

    ratios = [{"alpha": alpha, **scored(predicted)} for alpha, predicted in updated.items()]
    chosen = chosen_without_each_day(np.array(list(updated.values())), outcomes)
    lux = events["work_area_lux"].to_numpy(float)
    others = {
        "hunt": hunt(lux),
        **({} if existing is hunt else {"existing_bpm": existing(lux)}),
        "lightswitch_2002": baselines.lightswitch_2002(events),
        "base_rate": baselines.base_rate(events),
        "logistic_regression": baselines.logistic_regression(events, factors),
    }
    return {
        "events": len(events),
        "entries": int(entries.sum()),
        "days": events["day"].nunique(),
        "updated": ratios,
        "best_alpha": min(ratios, key=lambda ratio: ratio["brier"])["alpha"],
        "cross_validated": scored(chosen),
        "baselines": {name: scored(predicted) for name, predicted in others.items()},
    }
