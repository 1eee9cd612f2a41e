"""Which factors mattered in the experiment, beyond what noise would show.

The paper trains a network on each factor alone. At best such a network learns the mean answer at
each level, so we take those means, and judge them on sequences that they have not seen. The user's
own factors are judged by what they add to the others: see `effects.py`.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.effects import Answers
from bpm_tasks.method.experiment.reader import Experiment
from bpm_tasks.method.experiment.synthesis import own_factor_answers, pooled_decisions
from bpm_tasks.method.experiment.tested import confounding_note
from bpm_tasks.method.factors import Factor
from bpm_tasks.method.scoring.measures import RESAMPLES, resampling_weights, with_interval


def rank_factors(experiment: Experiment) -> dict[str, Any]:
    """Each factor's R² with its 95% interval from resampling sequences, the strongest first."""
    decisions = pooled_decisions(experiment)
    sequence = decisions.groupby(["participant", "sequence"]).ngroup()
    weights = resampling_weights(sequence.nunique())
    light_on = decisions["light_on"].astype(float)

    def others(level: pd.Series[Any], total: Literal["sum", "count"]) -> pd.Series[float]:
        """The sum or the count of the other sequences' answers at each row's level."""
        own = light_on.groupby([level, sequence]).transform(total)
        return light_on.groupby(level).transform(total) - own

    def squared_error(predicted: pd.Series[float]) -> Floats:
        return np.asarray(weights @ np.bincount(sequence, (predicted - light_on) ** 2))

    everywhere = pd.Series(0, decisions.index)
    overall = (others(everywhere, "sum") / others(everywhere, "count")).fillna(0.5)
    ranked: list[dict[str, Any]] = []
    answers, variation = own_factor_answers(experiment), float(light_on.var(ddof=0) * len(light_on))
    for factor in experiment.factors:
        if factor in experiment.factors.own:
            ranked.append(_own_rank(factor, answers, variation))
            continue
        level = decisions[factor.column]
        by_level = (others(level, "sum") / others(level, "count")).fillna(overall)
        explained = squared_error(overall) - squared_error(by_level)
        r2 = with_interval("r2", (explained / squared_error(overall).clip(min=1e-9)).clip(min=0))
        ranked.append({"factor": factor.name, **r2, "beyond_noise": r2["r2_low"] > 0})
    ranked.sort(key=lambda each: (not each["beyond_noise"], -each["r2"]))
    note = confounding_note(Contexts.from_frame(decisions, experiment.factors))
    return {"factors": ranked, "note": note}


def _own_rank(factor: Factor, answers: list[Answers], variation: float) -> dict[str, Any]:
    """With no effect shown, R² is 0, and its upper end is what the answers leave open."""
    shown = [each for each in answers if factor in each.factors_with_effect]
    rng, explained = np.random.default_rng(0), np.zeros(1 + RESAMPLES)
    for each in shown or answers:
        explained += each.explained(factor, RESAMPLES, rng)
    r2 = with_interval("r2", (explained / max(variation, 1e-9)).clip(max=1))
    if not shown:
        r2 |= {"r2": 0.0, "r2_low": 0.0}
    return {
        "factor": factor.name,
        **r2,
        "beyond_noise": bool(shown),
        "own": True,
        "changes": [each.way.label for each in shown],
    }
