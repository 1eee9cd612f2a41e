"""Running the lamp freely through visits: each step starts from the state that the last one left.

Log odds of a lit lamp after each step are held as `[was_lit, run, step]`.
"""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks.method import lightswitch
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import LIGHT_BEFORE
from bpm_tasks.method.lamp.model import (
    ABSENCES,
    STAY,
    STEP_H,
    LampModel,
    log_odds_between_events,
    total_shift,
)
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.table import logit


@dataclass(frozen=True, eq=False)
class Lighting:
    """The lamp's state from each time until the next, with a row for each run."""

    times_h: Floats
    lit: Flags

    @property
    def lit_hours(self) -> Floats:
        return np.asarray(self._lit_spans_h().sum(axis=1))

    @property
    def switch_ons(self) -> Floats:
        return np.asarray((np.diff(self.lit, prepend=False) & self.lit).sum(axis=1), np.float64)

    def weighted_hours(self, hourly_weights: Floats) -> Floats:
        """The lit hours, with each hour from 0 counting for so much."""
        so_far = np.append(0, np.cumsum(hourly_weights))
        spans = np.diff(np.interp(self.times_h, np.arange(len(so_far)), so_far))
        return np.asarray((spans * self.lit[:, :-1]).sum(axis=1))

    def hourly_shares(self, hours: int) -> Floats:
        """The share of each hour from 0 in which the first run's lamp is lit."""
        if not self.lit.size:
            return np.zeros(hours)
        so_far_h = np.append(0, np.cumsum(self._lit_spans_h()[0]))
        shares = np.diff(np.interp(np.arange(hours + 1), self.times_h[0], so_far_h))
        return np.asarray(shares.clip(0, 1))

    def _lit_spans_h(self) -> Floats:
        return np.asarray(np.diff(self.times_h) * self.lit[:, :-1])


def model_log_odds(model: LampModel, visits: Visits) -> Floats:
    steps, factors = visits.steps, model.factors
    events = steps.events
    conditions = np.array(
        [
            visits.conditions.get(each.name, np.full(len(events), len(each.levels)))
            for each in factors.conditions
        ]
    )
    log_odds = np.empty((2, 1, len(steps.kinds)))
    for was_lit in (False, True):
        conditions[factors.conditions.index(LIGHT_BEFORE)] = was_lit
        contexts = Contexts(factors, steps.kinds[events], conditions, steps.lux[events])
        log_odds[int(was_lit), 0, events] = logit(contexts.evaluate(model.chance))
        for kind in (STAY, *ABSENCES):
            at = steps.by_kind[kind]
            shift = total_shift(model.shifts, kind, was_lit, steps.lux[at])
            log_odds[int(was_lit), 0, at] = (
                log_odds_between_events(kind, was_lit, steps.lux[at]) + shift
            )
    return log_odds


def with_uncertainty(
    log_odds: Floats, model: LampModel, visits: Visits, runs: int, rng: np.random.Generator
) -> Floats:
    """For each run, the log odds of another occupant whom the model's evidence cannot rule out."""
    errors = rng.multivariate_normal(np.zeros(len(model.shifts)), model.covariance, runs)
    drawn = np.repeat(log_odds, runs, axis=1)
    for kind, at in visits.steps.by_kind.items():
        for was_lit in (False, True):
            drawn[int(was_lit)][:, at] += total_shift(errors, kind, was_lit, visits.steps.lux[at])
    return drawn


def lightswitch_log_odds(
    switch_on: lightswitch.ExistingBpm, visits: Visits, has_timer: bool
) -> Floats:
    """Lightswitch-2002 around this curve. Unlike our models, it is told each absence's length."""
    steps = visits.steps
    chances = np.ones((2, 1, len(steps.kinds)))
    chances[0, 0, steps.exits] = chances[0, 0, steps.absences] = 0
    chances[0, 0, steps.entries] = switch_on(steps.lux[steps.entries])
    stay_lux = steps.lux[steps.by_kind[STAY]]
    chances[0, 0, steps.by_kind[STAY]] = np.where(
        stay_lux < lightswitch.DARKNESS_LUX, 1, lightswitch.switched_on_in_stay(stay_lux)
    )
    chances[1, 0, steps.exits] = lightswitch.left_on(visits.absence_h, has_timer)
    return logit(chances)


def run_automatic_lamp(visits: Visits, off_after_h: float) -> Lighting:
    """On at every entry, and off so long after every exit."""
    off_h = visits.exit_h + off_after_h
    stays_lit = (off_h >= visits.until_h) & np.roll(visits.follows_on, -1)
    times_h = np.column_stack([visits.entry_h, np.minimum(off_h, visits.until_h)])
    lit = np.column_stack([np.ones(len(visits), bool), stays_lit])
    return Lighting(times_h.reshape(1, -1), lit.reshape(1, -1))


def run_lamp(
    visits: Visits,
    log_odds: Floats,
    off_after_h: float | Floats,
    rng: np.random.Generator,
    runs: int = 1,
    lit_before: Flags | None = None,
) -> Lighting:
    """`off_after_h` is infinite without a timer.

    A visit that follows on from no other starts from its `lit_before`, or else unlit. With one
    run and several rows of `log_odds`, each row is given the same luck.
    """
    steps = visits.steps
    # A logistic draw is under some log odds with just the chance that they stand for.
    lit_if_unlit, lit_if_lit = rng.logistic(size=(runs, len(steps.kinds))) < log_odds

    # The absence's step is moved to when a timer, a cleaner or a sweep switches off, if any does.
    steps_per_switch = 1 / np.logaddexp(0, -log_odds[1][:, steps.absences])
    waits_h = rng.exponential(size=(runs, len(visits))) * steps_per_switch * STEP_H
    off_h = visits.exit_h + np.where(np.isfinite(off_after_h), off_after_h, waits_h)
    lit_if_unlit[:, steps.absences] = False
    lit_if_lit[:, steps.absences] = (off_h >= visits.until_h) & np.roll(visits.follows_on, -1)
    if lit_before is not None:
        found_lit = steps.entries[lit_before & ~visits.follows_on]
        lit_if_unlit[:, found_lit] = lit_if_lit[:, found_lit]

    is_kept = _may_change(lit_if_unlit, lit_if_lit)
    is_kept[steps.absences] = True
    times_h = np.tile(steps.times_h[is_kept], (len(lit_if_lit), 1))
    times_h[:, np.cumsum(is_kept)[steps.absences] - 1] = np.minimum(off_h, visits.until_h)
    return Lighting(times_h, _states(lit_if_unlit[:, is_kept], lit_if_lit[:, is_kept]))


def _may_change(lit_if_unlit: Flags, lit_if_lit: Flags) -> Flags:
    """Nearly all steps of a stay keep the state, or light a lamp that the step before has lit."""
    lights = lit_if_unlit & lit_if_lit
    is_idle = lit_if_lit & ~lit_if_unlit
    is_idle[:, 1:] |= lights[:, 1:] & lights[:, :-1]
    return np.asarray(~is_idle.all(axis=0))


def _states(lit_if_unlit: Flags, lit_if_lit: Flags) -> Flags:
    """Each step sets the state, keeps it, or flips it. So no loop over the steps is needed."""
    flipped = np.logical_xor.accumulate(lit_if_unlit & ~lit_if_lit, axis=1)
    sets = lit_if_unlit == lit_if_lit
    last_set = np.maximum.accumulate(np.where(sets, np.arange(sets.shape[1]), -1), axis=1)
    before_flips = (last_set >= 0) & np.take_along_axis(lit_if_lit ^ flipped, last_set, axis=1)
    return np.asarray(before_flips ^ flipped)
