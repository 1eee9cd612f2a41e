"""The calibrated BPM: a prior whose shifts are fitted to the office's own days."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE
from bpm_tasks.method.lamp.held_out import HeldOut
from bpm_tasks.method.lamp.model import (
    ABSENCES,
    EXIT_SHIFTS,
    SHIFTS,
    STAY,
    LampModel,
    Prior,
    log_odds_between_events,
    term_matrix,
)
from bpm_tasks.method.lamp.record import OfficeRecord
from bpm_tasks.method.lightswitch import HUNTS_SLOPE, left_on_by_kind
from bpm_tasks.method.logistic import Posterior, Trials, fit_logistic, fit_rare_events
from bpm_tasks.method.table import LEAST_CHANCE, ChanceTable, expit, logit

_PRIOR_DEVIATIONS = np.array([shift.deviation for shift in SHIFTS.values()])
# Some offices are far from their prior: the lights come on by themselves in any daylight, or are
# left on every night. The fit widens these shifts' priors if that explains the days better.
_MAY_BE_WIDE = (
    {"entry_unlit", "entry_unlit_by_daylight"},
    {"exit_lit", *EXIT_SHIFTS.values()},
)
_WIDER = 4


@dataclass(frozen=True)
class Calibration:
    """`held_out.model` is the calibrated BPM. Its prior is the updated BPM of ratio `alpha`."""

    alpha: float
    held_out: HeldOut


def calibrate(priors: Mapping[float, Prior], record: OfficeRecord) -> Calibration:
    """Fit once to all the days, and once without each fold of them. Each fit chooses its own α."""
    contexts = Contexts.from_frame(record.events, next(iter(priors.values())).factors)
    light_on = record.events["light_on"].to_numpy(float)
    errors = {a: (contexts.evaluate(each.chance) - light_on) ** 2 for a, each in priors.items()}

    @cache
    def table_and_trials(alpha: float) -> tuple[ChanceTable, OfficeTrials]:
        table = unsure_table(priors[alpha])
        return table, OfficeTrials.of(record, table)

    def fit(held_out: Codes) -> tuple[float, LampModel]:
        is_used = ~np.isin(record.event_days, held_out)
        alpha = min(errors, key=lambda alpha: errors[alpha][is_used].sum())
        table, trials = table_and_trials(alpha)
        has_timer = record.timer_min(without=held_out) is not None
        posterior = trials.fit(~np.isin(trials.days, held_out), has_timer)
        factors = contexts.rows(is_used).factors_with_shares_of(LIGHT_BEFORE)
        prior = replace(table, factors=factors)
        return alpha, LampModel(prior, posterior.coefficients, posterior.covariance)

    alpha, model = fit(np.empty(0, np.intp))
    return Calibration(alpha, HeldOut(model, [(days, fit(days)[1]) for days in record.folds]))


def unsure_table(prior: Prior) -> ChanceTable:
    """The prior without its certainties, so that the office's days can overrule it."""

    def curve(levels: tuple[int, ...], lux: Floats) -> Floats:
        chances = prior.chance(levels, lux)
        log_odds = logit(chances, LEAST_CHANCE)
        if levels[0] == ENTRY and not levels[prior.factors.axis(LIGHT_BEFORE)]:
            # Switching on must go on falling. A shift would lift a level tail in any daylight.
            floor_lux = max(lux[chances <= LEAST_CHANCE].min(initial=np.inf), 1)
            log_odds += HUNTS_SLOPE * np.log(np.maximum(lux / floor_lux, 1))
        return expit(log_odds)

    return ChanceTable.of(prior.factors, curve)


@dataclass(frozen=True, eq=False)
class OfficeTrials:
    """The events whose previous state is known, and the steps between events, as one regression."""

    trials: Trials
    days: Codes
    kinds: Codes

    @cached_property
    def _alike(self) -> tuple[Codes, Codes]:
        """The first row of each set that differ only in their day, and each row's set."""
        regressors = np.column_stack([self.trials.terms, self.trials.offset])
        _, firsts, sets = np.unique(regressors, axis=0, return_index=True, return_inverse=True)
        return firsts, sets

    def pooled(self, rows: Flags) -> Trials:
        """These rows, with those that are alike added up. The fit is the same, and far quicker."""
        (firsts, sets), (terms, offset, *counts) = self._alike, self.trials
        successes, tries = (np.bincount(sets, each * rows).astype(float) for each in counts)
        return Trials(terms[firsts], offset[firsts], successes, tries).rows(tries > 0)

    @classmethod
    def of(cls, record: OfficeRecord, prior: ChanceTable) -> Self:
        is_known = record.events[LIGHT_BEFORE.column].notna().to_numpy()
        events, between = record.events[is_known], record.between_events
        contexts = Contexts.from_frame(events, prior.factors)
        offsets = np.zeros(len(between))
        unlit = ~between["was_lit"].to_numpy(bool)
        offsets[unlit] = log_odds_between_events(STAY, False, between["lux"].to_numpy(float)[unlit])
        kinds = np.append(contexts.situation, between["kind"]).astype(np.intp)
        was_lit = np.append(contexts.codes(LIGHT_BEFORE), between["was_lit"]).astype(bool)
        trials = Trials(
            term_matrix(kinds, was_lit, np.append(contexts.lux, between["lux"])),
            np.append(logit(prior.at(contexts)), offsets),
            np.append(events["light_on"].to_numpy(float), between["ended_lit"]),
            np.append(np.ones(len(events)), between["steps"]),
        )
        return cls(trials, np.append(record.event_days[is_known], between["day"]), kinds)

    def fit(self, rows: Flags, has_timer: bool) -> Posterior:
        if has_timer:  # Then it is the timer that switches off in an absence.
            rows = rows & ~np.isin(self.kinds, ABSENCES)
        trials, means = self.pooled(rows), _prior_means(has_timer)
        deviations, best = _PRIOR_DEVIATIONS, fit_logistic(trials, means, _PRIOR_DEVIATIONS)
        for names in _MAY_BE_WIDE:
            wide = deviations * [_WIDER if name in names else 1 for name in SHIFTS]
            if (widened := fit_logistic(trials, means, wide)).log_evidence > best.log_evidence:
                deviations, best = wide, widened
        return fit_rare_events(trials, means, deviations, best)

    def log_evidence(self, rows: Flags) -> float:
        means = _prior_means(has_timer=False)
        return fit_logistic(self.pooled(rows), means, _PRIOR_DEVIATIONS).log_evidence


@cache
def _prior_means(has_timer: bool) -> Floats:
    """With a timer we expect people to leave the lamp on more, by as much as Pigg's did."""
    means = {name: shift.mean for name, shift in SHIFTS.items()}
    for situation, name in EXIT_SHIFTS.items():
        chances = np.array([left_on_by_kind(situation, timer) for timer in (False, has_timer)])
        means[name] += np.diff(logit(chances, LEAST_CHANCE))[0]
    return np.array(list(means.values()))
