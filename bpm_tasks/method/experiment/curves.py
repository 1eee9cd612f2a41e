"""The experiment's side of the mixture: smooth curves through the HMM's transitions.

Six trials do not make a certainty. So in each situation and previous state, the log odds are the
existing BPM's, plus a level, a slope against daylight, and a small departure at each tested
illuminance, all shrunk towards zero. A condition gets effects only if the answers support them.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.effects import CONDITION_DEVIATION, WAYS, Effect
from bpm_tasks.method.experiment.tested import Tested
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE, OUTDOOR, SITUATIONS
from bpm_tasks.method.lightswitch import HUNTS_SLOPE
from bpm_tasks.method.logistic import Posterior, Trials, fit_logistic
from bpm_tasks.method.table import LEAST_CHANCE, ChanceTable, expit, logit

# Prior deviations, in log odds. People differ most in the daylight at which they switch on.
_SWITCH_ON_LEVEL, _SWITCH_ON_SLOPE = 4.0, 1.5
_LEVEL, _SLOPE, _LEVEL_OF_ALL_EXITS = 1.3, 0.4, 1.0
_TESTED_ILLUMINANCE = 0.3
# Beyond the tested illuminances, switching on reaches certainty here, and stops here.
_ALWAYS_ON_LUX, _NEVER_ON_LUX = 1.0, 10_000.0
_SURE = 7.0


def shrunk_table(
    tested: Tested, existing: ChanceTable, own_effects: Sequence[Effect] = ()
) -> ChanceTable:
    """`own_effects` are those of the user's own factors that the answers have shown."""
    factors, levels_lux = existing.factors, tested.levels_lux
    curves = _Curves(tested, existing, own_effects)
    if OUTDOOR in factors.conditions and not tested.is_confounded(OUTDOOR):
        with_it = _Curves(tested, existing, [*own_effects, *((OUTDOOR, way) for way in WAYS)])
        curves = max(curves, with_it, key=lambda each: each.fit().log_evidence)
    coefficients = curves.fit().coefficients

    def curve(levels: tuple[int, ...], lux: Floats) -> Floats:
        terms, _, offset = curves.design(Contexts.alike(factors, levels, levels_lux))
        log_odds = offset + terms @ coefficients
        if levels[0] == ENTRY and not levels[factors.axis(LIGHT_BEFORE)]:
            return expit(_falling(np.log1p(levels_lux), log_odds, np.log1p(lux)))
        return expit(np.interp(np.log1p(lux), np.log1p(levels_lux), log_odds))

    table = ChanceTable.of(factors, curve)
    # Rounding drops the last bits, which differ between machines.
    return ChanceTable(factors, table.levels_lux, table.chances.round(6))


@dataclass(frozen=True)
class _Curves:
    tested: Tested
    existing: ChanceTable
    effects: Sequence[Effect]

    def fit(self) -> Posterior:
        terms, deviations, offset = self.design(self.tested.contexts)
        trials = Trials(terms, offset, self.tested.trials * self.tested.chances, self.tested.trials)
        return fit_logistic(trials, np.zeros(len(deviations)), deviations)

    def design(self, contexts: Contexts) -> tuple[Floats, Floats, Floats]:
        """The terms of the regression, each one's prior deviation, and the offset."""
        terms, deviations = zip(*self._terms(contexts), strict=True)
        offset = logit(self.existing.at(contexts), LEAST_CHANCE)
        return np.column_stack(terms).astype(float), np.array(deviations), offset

    def _terms(self, contexts: Contexts) -> Iterator[tuple[Flags | Floats, float]]:
        levels_lux, was_lit = self.tested.levels_lux, contexts.codes(LIGHT_BEFORE) == 1
        daylight = np.log1p(contexts.lux) - np.log1p(levels_lux).mean()
        for situation, lit in itertools.product(range(len(SITUATIONS)), (False, True)):
            here = (contexts.situation == situation) & (was_lit == lit)
            switches_on = situation == ENTRY and not lit
            yield here, _SWITCH_ON_LEVEL if switches_on else _LEVEL
            yield here * daylight, _SWITCH_ON_SLOPE if switches_on else _SLOPE
            for lux in levels_lux:
                yield here & (contexts.lux == lux), _TESTED_ILLUMINANCE
        for way in WAYS:
            here = way.rows_of(contexts)
            if not way.is_entry:
                yield here, _LEVEL_OF_ALL_EXITS
            for condition in (each for each, its_way in self.effects if its_way == way):
                for level in range(len(condition.levels)):
                    yield here & (contexts.codes(condition) == level), CONDITION_DEVIATION


def _falling(tested_x: Floats, log_odds: Floats, x: Floats) -> Floats:
    """Against ln(1 + lux): never rising, and beyond the tested levels at least as steep as Hunt."""
    log_odds = isotonic_regression(log_odds, increasing=False).x
    span = np.ptp(tested_x)
    slope = min(HUNTS_SLOPE, -np.ptp(log_odds) / span if span else 0)
    to_darkness = max(tested_x[0] - np.log1p(_ALWAYS_ON_LUX), 0.5)
    to_full_daylight = max(np.log1p(_NEVER_ON_LUX) - tested_x[-1], 0.5)
    below = min(slope, (log_odds[0] - _SURE) / to_darkness) * np.minimum(x - tested_x[0], 0)
    above = min(slope, (-_SURE - log_odds[-1]) / to_full_daylight) * np.maximum(x - tested_x[-1], 0)
    return np.asarray(np.interp(x, tested_x, log_odds) + below + above)
