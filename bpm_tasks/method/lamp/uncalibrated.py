"""An updated BPM as a model of the whole lamp, so that it can be replayed and simulated."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.experiment.tested import Tested
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE, Factors
from bpm_tasks.method.lamp.model import (
    EXIT_SHIFTS,
    SHIFTS,
    UNCALIBRATED_SHIFTS,
    LampModel,
    Prior,
    term_matrix,
)
from bpm_tasks.method.logistic import information
from bpm_tasks.method.predictor import Network

# No number of answers in a virtual room says exactly what someone does in a real one.
VIRTUAL_TO_REAL_DEVIATION = 0.5
_PRIOR_VARIANCE = np.array([shift.deviation**2 for shift in SHIFTS.values()])
_VIRTUAL_VARIANCE = VIRTUAL_TO_REAL_DEVIATION**2 * np.isin(
    list(SHIFTS), ["entry_unlit", *EXIT_SHIFTS.values()]
)
# What more participants would not settle: how real rooms differ, and all between the events.
SHARED_VARIANCE = _VIRTUAL_VARIANCE + _PRIOR_VARIANCE * [
    name.startswith(("stay", "absence", "night")) for name in SHIFTS
]


def as_lamp_model(network: Network, alpha: float, synthetic: SyntheticIve) -> LampModel:
    prior: Prior = network if network.factors.sees_lamp else _BlindToTheLamp(network)
    return uncalibrated_model(prior, alpha, synthetic.tested)


def uncalibrated_model(prior: Prior, alpha: float, tested: Tested | None) -> LampModel:
    """The prior's own chances at events, and the published ones between them.

    Its uncertainty is what the experiment's answers leave open. They count α each.
    """
    precision = np.diag(1 / _PRIOR_VARIANCE)
    if tested:
        contexts = tested.contexts
        terms = term_matrix(contexts.situation, contexts.codes(LIGHT_BEFORE) == 1, contexts.lux)
        precision += information(terms, alpha * tested.trials, contexts.evaluate(prior.chance))
    covariance = np.linalg.inv(precision) + np.diag(_VIRTUAL_VARIANCE)
    return LampModel(prior, UNCALIBRATED_SHIFTS, covariance)


@dataclass(frozen=True)
class _BlindToTheLamp:
    """A network of the paper's, or of release 0.1.0, which is not told the lamp's previous state.

    We add only that nobody switches off on coming in, or on when going out.
    """

    network: Network

    @property
    def factors(self) -> Factors:
        return Factors((*self.network.factors.conditions, LIGHT_BEFORE))

    def chance(self, levels: tuple[int, ...], lux: Floats) -> Floats:
        was_lit = levels[-1]
        if was_lit == (levels[0] == ENTRY):
            return np.full(len(lux), float(was_lit))
        return self.network.chance(levels[:-1], lux)
