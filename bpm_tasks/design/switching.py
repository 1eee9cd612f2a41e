"""The chance of a lit lamp given its previous state, from the model and observed decisions.

The model's chance averages over the lamp's previous state as the experiment had it: lit before
half of all arrivals. An office's lamp seldom is. So the model gives the curve against daylight,
and the decisions at which the occupant could have switched set its level and its steepness.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import SITUATIONS, Factors

Predictor = Callable[[pd.DataFrame], Floats]

# The priors are centred on the model. That of a level is wide, because some people never leave
# the lamp on overnight, and a chance of 2% would give them a hundred lit hours a year.
LEVEL_DEVIATION, STEEPNESS_DEVIATION = 5.0, 1.0
_SUREST = 0.005


def given_previous_state(predict: Predictor, switchable: pd.DataFrame) -> Predictor:
    """The chance of a lit lamp after an entry to an unlit one, or an exit from a lit one.

    `switchable` holds such events, each with its `light_on` and its `weight`.
    """
    terms, model_logit = _terms(predict, switchable)
    lit = switchable["light_on"].to_numpy(np.float64)
    weight = switchable["weight"].to_numpy(np.float64)
    precision = np.array([*[LEVEL_DEVIATION] * len(SITUATIONS), *[STEEPNESS_DEVIATION] * 2]) ** -2

    def loss_and_gradient(shifts: Floats) -> tuple[float, Floats]:
        log_odds = model_logit + terms @ shifts
        loss = weight @ (np.logaddexp(0, log_odds) - lit * log_odds) + precision @ shifts**2 / 2
        return loss, terms.T @ (weight * (expit(log_odds) - lit)) + precision * shifts

    shifts = minimize(loss_and_gradient, np.zeros(len(precision)), jac=True).x

    def chance(contexts: pd.DataFrame) -> Floats:
        terms, model_logit = _terms(predict, contexts)
        return np.asarray(expit(model_logit + terms @ shifts))

    return chance


def _terms(predict: Predictor, contexts: pd.DataFrame) -> tuple[Floats, Floats]:
    """A level for each situation and a steepness for entries and for exits; the model's logit."""
    model_logit = logit(predict(contexts).clip(_SUREST, 1 - _SUREST))
    levels = np.eye(len(SITUATIONS))[Contexts.from_frame(contexts, Factors(())).situation]
    entry = contexts["occupied"].to_numpy(bool)
    return np.column_stack([levels, model_logit * entry, model_logit * ~entry]), model_logit
