"""Running the lamp freely through visits: each step starts from the state that the last one left.

Log odds of a lit lamp after each step are held as `[was_lit, run, step]`.
"""

from typing import NamedTuple, Self

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method import lightswitch
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE
from bpm_tasks.method.lamp.lighting import Lighting
from bpm_tasks.method.lamp.model import (
    ABSENCES,
    STAY,
    STEP_H,
    LampModel,
    log_odds_between_events,
    total_shift,
)
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.table import expit, logit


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
    chances = lightswitch_chances(switch_on, steps.kinds, steps.lux)
    chances[1, steps.exits] = lightswitch.left_on(visits.absence_h, has_timer)
    return logit(chances[:, None])


def lightswitch_chances(switch_on: lightswitch.ExistingBpm, kinds: Codes, lux: Floats) -> Floats:
    """As `[was_lit, step]`, but for a lit lamp at an exit, which goes by the absence's length."""
    chances = np.array([np.zeros(len(kinds)), np.ones(len(kinds))])
    chances[0, kinds == ENTRY] = switch_on(lux[kinds == ENTRY])
    stay_lux = lux[kinds == STAY]
    chances[0, kinds == STAY] = np.where(
        stay_lux < lightswitch.DARKNESS_LUX, 1, lightswitch.switched_on_in_stay(stay_lux)
    )
    return chances


def run_automatic_lamp(visits: Visits, off_after_h: float) -> Lighting:
    """On at every entry, and off so long after every exit."""
    off_h = np.minimum(visits.exit_h + off_after_h, visits.until_h)
    goes_off = (off_h < visits.until_h) | ~visits.is_followed
    on_h = visits.entry_h[np.roll(goes_off, 1)]
    return Lighting(1, np.zeros(len(on_h), np.intp), on_h, off_h[goes_off])


class Luck(NamedTuple):
    """With one row, every run is given the same."""

    at_steps: Floats  # The lamp is lit after a step if this is under its chance.
    in_absences: Floats  # How long a lamp that was left on lasts, in units of its mean.

    @classmethod
    def drawn(cls, visits: Visits, rng: np.random.Generator, runs: int = 1) -> Self:
        at_steps = rng.random((runs, len(visits.steps.kinds)))
        return cls(at_steps, rng.exponential(size=(runs, len(visits))))


def mean_wait_h(log_odds_in_absence: Floats) -> Floats:
    """Until a cleaner or a sweep switches off."""
    return np.asarray(STEP_H / np.logaddexp(0, -log_odds_in_absence))


def run_lamp(
    visits: Visits,
    log_odds: Floats,
    off_after_h: float | Floats,
    rng: np.random.Generator,
    runs: int = 1,
    lit_before: Flags | None = None,
) -> Lighting:
    """`off_after_h` is infinite without a timer.

    A visit that follows on from no other starts from its `lit_before`, or else unlit.
    """
    steps, luck = visits.steps, Luck.drawn(visits, rng, runs)
    outcomes = luck.at_steps < expit(log_odds)
    if lit_before is not None:
        found_lit = steps.entries[lit_before & ~visits.follows_on]
        outcomes[0][:, found_lit] = outcomes[1][:, found_lit]
    waits_h = luck.in_absences * mean_wait_h(log_odds[1][:, steps.absences])
    return follow(visits, np.arange(len(steps.kinds)), outcomes, off_after_h, waits_h)


def follow(
    visits: Visits, at: Codes, outcomes: Flags, off_after_h: float | Floats, waits_h: Floats
) -> Lighting:
    """`outcomes[was_lit, run]` says if the lamp is lit after each of the steps `at`.

    These are in order, and take in every absence. The steps that are left out change nothing.
    A lamp that is left on goes off by the timer, or without one, after its wait.
    """
    steps, runs = visits.steps, outcomes.shape[1]
    off_h = visits.exit_h + np.where(np.isfinite(off_after_h), off_after_h, waits_h)
    absences = np.flatnonzero(steps.kinds[at] > STAY)
    outcomes[0][:, absences] = False
    outcomes[1][:, absences] = (off_h >= visits.until_h) & visits.is_followed

    # Every run ends unlit, so they can be laid end to end, and then ons and offs take turns.
    lit = _states(*outcomes.reshape(2, -1))
    changes = np.flatnonzero(lit != np.append(False, lit[:-1]))
    run = changes[::2] // max(len(at), 1)
    on_steps, off_steps = (at[changes[first::2] - run * len(at)] for first in (0, 1))
    in_absence_h = np.minimum(off_h, visits.until_h).take(
        run * len(visits) + steps.visit[off_steps]
    )
    off_h = np.where(steps.kinds[off_steps] > STAY, in_absence_h, steps.times_h[off_steps])
    return Lighting(runs, run, steps.times_h[on_steps], off_h)


def _states(lit_if_unlit: Flags, lit_if_lit: Flags) -> Flags:
    """Each step is joined to the one before it, then to the pair before those, and so on.

    That ends once no state hangs on anything earlier, so no loop over the steps is needed.
    """
    lit, hangs, reach = lit_if_unlit.copy(), lit_if_unlit ^ lit_if_lit, 1
    while hangs[reach:].any():
        lit[reach:] ^= hangs[reach:] & lit[:-reach]
        hangs[reach:] = hangs[reach:] & hangs[:-reach]
        reach *= 2
    return lit
