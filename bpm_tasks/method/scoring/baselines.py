"""What a designer could use instead of the augmented BPM, predicting the same events."""

import itertools

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import LEAVE, LIGHT_BEFORE, Factors
from bpm_tasks.method.lamp.record import FOLDS
from bpm_tasks.method.lightswitch import left_on
from bpm_tasks.method.logistic import Trials, fit_logistic
from bpm_tasks.method.table import expit


def lightswitch_2002(events: pd.DataFrame, has_timer: bool = False) -> Floats:
    """Reinhart's model, as Daysim has it. Unlike ours, it is told how long each absence will be."""
    lit = _lit_before(events)
    absence_h = events["absence_s"].to_numpy(float, na_value=np.inf) / 3600
    at_entry = lit + (1 - lit) * hunt(events["work_area_lux"].to_numpy(float))
    return np.where(events["occupied"], at_entry, lit * left_on(absence_h, has_timer))


def follows_presence(events: pd.DataFrame, has_timer: bool = False) -> Floats:
    """On after an entry. Off after an exit, unless a timer is going to do that later."""
    return np.where(events["occupied"], 1, has_timer * _lit_before(events))


def _lit_before(events: pd.DataFrame) -> Floats:
    """Where it is unknown, the share among the other entries, or the other exits."""
    lit = events["light_before"].astype(float)
    share = lit.groupby(events["occupied"]).transform("mean")
    return np.asarray(lit.fillna(share).fillna(0.5), float)


def base_rate(events: pd.DataFrame) -> Floats:
    """The share of the other days' events after which the light was on."""
    light_on = events["light_on"].astype(float)
    today = light_on.groupby(events["day"])
    on_other_days = light_on.sum() - today.transform("sum")
    return (on_other_days / (len(events) - today.transform("count"))).to_numpy(float)


def logistic_regression(events: pd.DataFrame, factors: Factors) -> Floats:
    """A regression on our model's inputs, fitted to the office's own events on other days.

    Like the calibrated BPM, it has a level and a slope for each way of switching. Each fit takes
    the penalties that its own days support best.
    """
    occupied, lit = events["occupied"].to_numpy(float), _lit_before(events)
    ways = np.column_stack([a * b for a in (occupied, 1 - occupied) for b in (lit, 1 - lit)])
    daylight = np.log((1 + events["work_area_lux"].to_numpy(float)) / 300)
    columns = [each.column for each in (LEAVE, *factors.without(LIGHT_BEFORE).conditions)]
    choices = events.filter(items=columns).astype(object).fillna("?").astype(str)
    leaves, conditions = (
        pd.get_dummies(each).to_numpy(float) if each.shape[1] else np.empty((len(events), 0))
        for each in (choices[[LEAVE.column]], choices.drop(columns=LEAVE.column))
    )
    groups = ways, leaves * (1 - occupied[:, None]), ways * daylight[:, None], conditions
    terms, light_on = np.hstack(groups), events["light_on"].to_numpy(float)
    trials = Trials(terms, np.zeros(len(terms)), light_on, np.ones(len(terms)))
    priors = [
        np.repeat(deviations, [group.shape[1] for group in groups])
        for deviations in itertools.product([4.0], [2.0], [0.1, 0.7, 3.0], [0.1, 1.5])
    ]
    folds, predicted = pd.factorize(events["day"])[0] % FOLDS, np.empty(len(events))
    starts = [0 * each for each in priors]
    for fold in np.unique(folds):
        others = trials.rows(folds != fold)
        pairs = zip(priors, starts, strict=True)
        fits = [fit_logistic(others, 0 * prior, prior, start) for prior, start in pairs]
        starts, best = (
            [fit.coefficients for fit in fits],
            max(fits, key=lambda fit: fit.log_evidence),
        )
        predicted[folds == fold] = expit(terms[folds == fold] @ best.coefficients)
    return predicted
