"""Whether the user's own factors changed the answers, once all else is allowed for.

On its own a factor can mislead. Blinds that darken the desk seem to matter even if only the lux
does, and a real effect is lost among the larger ones of the event, the daylight and the person.
So each way of switching gets a regression on those, and a factor must make that one likelier.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.tested import is_confounded
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE, OUTDOOR, Factor
from bpm_tasks.method.logistic import Posterior, Trials, fit_logistic
from bpm_tasks.method.table import expit

# How many times likelier the answers must be with a factor than without it.
LEAST_BAYES_FACTOR = 10
# Prior deviations, in log odds. All but the first are wide, so that they claim what they can.
CONDITION_DEVIATION = 1.5
_SITUATION, _SLOPE, _TESTED_ILLUMINANCE = 4.0, 3.0, 0.7
_BETWEEN_PEOPLE = (0.5, 1.5, 4.0)  # The answers choose among these.


class Way(NamedTuple):
    """A way of switching: at entries or at exits, with the lamp lit or unlit before."""

    is_entry: bool
    was_lit: bool

    @property
    def label(self) -> str:
        events = "entries" if self.is_entry else "exits"
        return f"switching {'off' if self.was_lit else 'on'} at {events}"

    def rows_of(self, contexts: Contexts) -> Flags:
        is_entry, was_lit = contexts.situation == ENTRY, contexts.codes(LIGHT_BEFORE) == 1
        return np.asarray((is_entry == self.is_entry) & (was_lit == self.was_lit))


WAYS = tuple(itertools.starmap(Way, itertools.product((False, True), repeat=2)))
Effect = tuple[Factor, Way]


@dataclass(frozen=True, eq=False)
class Answers:
    """An experiment's decisions in one way of switching."""

    way: Way
    contexts: Contexts  # With the illuminance pooled into levels.
    exact_lux: Floats
    participant: Codes
    light_on: Floats

    @cached_property
    def factors_with_effect(self) -> list[Factor]:
        """The strongest first, so that a factor gets no credit for going along with another."""
        chosen: list[Factor] = []
        rest = [
            each for each in self.contexts.factors.own if not is_confounded(self.contexts, each)
        ]
        while rest:
            without = self._fit(chosen).log_evidence
            # Rounded, so that of two factors that always went together the first listed wins.
            gains = [round(self._fit([*chosen, each]).log_evidence - without, 6) for each in rest]
            if max(gains) < np.log(LEAST_BAYES_FACTOR):
                break
            chosen.append(rest.pop(gains.index(max(gains))))
        return chosen

    def explained(self, factor: Factor, draws: int, rng: np.random.Generator) -> Floats:
        """The sum of squares by which the factor moves the chances: as fitted, then as drawn."""
        factors = [*(each for each in self.factors_with_effect if each != factor), factor]
        fit, count = self._fit(factors), len(factor.levels)
        terms, codes = self._terms(factors), self.contexts.codes(factor)
        shares = np.bincount(codes, minlength=count) / len(codes)
        drawn = rng.multivariate_normal(fit.coefficients, fit.covariance, draws, method="cholesky")
        rest, of_levels = np.split(np.vstack([fit.coefficients, drawn]), [-count], axis=1)
        without = rest @ terms[:, :-count].T
        averaged = sum(
            share * expit(without + of_levels[:, [at]]) for at, share in enumerate(shares)
        )
        return np.asarray(((expit(without + of_levels[:, codes]) - averaged) ** 2).sum(axis=1))

    def _fit(self, factors: Sequence[Factor], between_people: float | None = None) -> Posterior:
        deviations = np.concatenate(
            [
                *(np.full(terms.shape[1], deviation) for terms, deviation in self._setting),
                np.full(self.participant.max() + 1, between_people or self._between_people),
                np.full(sum(len(each.levels) for each in factors), CONDITION_DEVIATION),
            ]
        )
        ones = np.ones(len(self.light_on))
        trials = Trials(self._terms(factors), 0 * ones, self.light_on, ones)
        return fit_logistic(trials, 0 * deviations, deviations)

    def _terms(self, factors: Sequence[Factor]) -> Floats:
        levels = (np.eye(len(each.levels))[self.contexts.codes(each)] for each in factors)
        setting = (terms for terms, _ in self._setting)
        return np.hstack([*setting, _indicators(self.participant), *levels])

    @cached_property
    def _setting(self) -> list[tuple[Floats, float]]:
        """The terms of the built-in factors, each group with its prior deviation."""
        contexts, daylight = self.contexts, np.log1p(self.exact_lux)
        groups = [
            (_indicators(contexts.situation), _SITUATION),
            ((daylight - daylight.mean())[:, None], _SLOPE),
            (_indicators(contexts.lux), _TESTED_ILLUMINANCE),
        ]
        if OUTDOOR in contexts.factors.conditions:
            groups.append((_indicators(contexts.codes(OUTDOOR)), CONDITION_DEVIATION))
        return groups

    @cached_property
    def _between_people(self) -> float:
        return max(_BETWEEN_PEOPLE, key=lambda each: self._fit((), each).log_evidence)


def _indicators(values: Codes | Floats) -> Floats:
    return np.asarray(values[:, None] == np.unique(values), float)


def answers_by_way(
    contexts: Contexts, decisions: pd.DataFrame, exact_lux: Floats
) -> Iterator[Answers]:
    """Each way of switching in which the answers varied. In the others, nothing had an effect."""
    for way in WAYS:
        rows = way.rows_of(contexts)
        light_on = decisions["light_on"].to_numpy(float)[rows]
        if len(set(light_on)) > 1:
            participant = pd.factorize(decisions["participant"][rows])[0]
            yield Answers(way, contexts.rows(rows), exact_lux[rows], participant, light_on)
