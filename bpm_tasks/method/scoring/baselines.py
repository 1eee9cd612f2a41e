"""What a designer could use instead of the augmented BPM, predicting the same events."""

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.existing import reinhart_voss
from bpm_tasks.method.factors import LEAVE, Factors

FOLDS = 10
# Pigg et al. (1996), as Daysim has it: the chance of switching off, by the absence ahead.
_ABSENCE_UNDER_H = (0.5, 1, 2, 4, 12)
_SWITCH_OFF = np.array([0.086, 0.314, 0.386, 0.60, 0.96, 0.999])


def lightswitch_2002(events: pd.DataFrame) -> Floats:
    """Reinhart's model. Unlike the others it is told the lamp's state and the absence ahead.

    At an entry a lit lamp stays on, and an unlit one is switched on as in Reinhart and Voss.
    At an exit a lit lamp is switched off with Pigg's chance.
    """
    lit = events["light_before"].to_numpy(bool)
    absence_h = events["absence_s"].to_numpy(float, na_value=np.inf) / 3600
    stays_on = 1 - _SWITCH_OFF[np.digitize(absence_h, _ABSENCE_UNDER_H)]
    at_entry = np.where(lit, 1, reinhart_voss(events["work_area_lux"]))
    return np.where(events["occupied"], at_entry, lit * stays_on)


def base_rate(events: pd.DataFrame) -> Floats:
    """The share of the other days' events after which the light was on."""
    light_on = events["light_on"].astype(float)
    today = light_on.groupby(events["day"])
    on_other_days = light_on.sum() - today.transform("sum")
    return (on_other_days / (len(events) - today.transform("count"))).to_numpy(float)


def logistic_regression(events: pd.DataFrame, factors: Factors) -> Floats:
    """A regression on the model's inputs, fitted to the office's own events on other days."""
    from sklearn.linear_model import LogisticRegression

    occupied = events["occupied"].to_numpy(float)
    log_lux = np.log1p(events["work_area_lux"].to_numpy(float))
    log_lux -= np.log(100)
    choices = events.filter(items=[factor.column for factor in (LEAVE, *factors.conditions)])
    levels = pd.get_dummies(choices.astype(object).fillna("unknown").astype(str))
    inputs = np.column_stack([occupied, log_lux, occupied * log_lux, levels.to_numpy(float)])
    light_on = events["light_on"].to_numpy(bool)
    folds = pd.factorize(events["day"])[0] % FOLDS
    predicted = np.empty(len(events))
    for fold in np.unique(folds):
        held_out = folds == fold
        if light_on[~held_out].all() or not light_on[~held_out].any():
            predicted[held_out] = light_on[~held_out].mean()
        else:
            model = LogisticRegression(solver="newton-cholesky")
            model.fit(inputs[~held_out], light_on[~held_out])
            predicted[held_out] = model.predict_proba(inputs[held_out])[:, 1]
    return predicted
