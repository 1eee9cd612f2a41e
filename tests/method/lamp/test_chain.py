import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks.design.visits import visits_of
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.lamp import chain
from bpm_tasks.method.lamp.lighting import hourly_shares
from bpm_tasks.method.lamp.model import SHIFTS, LampModel
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.table import expit, logit

HOURS = 200
UNCALIBRATED = np.array([shift.uncalibrated for shift in SHIFTS.values()])
PUBLISHED = LampModel(lightswitch_table(hunt, FACTORS), UNCALIBRATED, np.eye(len(SHIFTS)))
seeds = st.integers(0, 10_000)
quickly = settings(max_examples=25, deadline=None, derandomize=True)


def random_visits(rng, lux=None):
    stays = np.sort(rng.uniform(0, HOURS, 2 * rng.integers(0, 30))).reshape(-1, 2)
    return visits_of(stays, rng.uniform(0, 600, HOURS) if lux is None else np.full(HOURS, lux))


@quickly
@given(seeds)
def test_each_step_starts_from_the_state_that_the_last_one_left(seed):
    rng = np.random.default_rng(seed)
    visits = random_visits(rng)
    outcomes = rng.random((2, 1, len(visits.steps.kinds))) < 0.5
    outcomes[:, 0, visits.steps.absences] = [[False], [True]]
    lighting = chain.run_lamp(visits, np.where(outcomes, 50.0, -50.0), np.inf, rng)
    lit, expected = False, []
    for if_unlit, if_lit in outcomes[:, 0].T[:-1]:
        expected.append(lit := if_lit if lit else if_unlit)
    halfway_h = (visits.steps.times_h[1:] + visits.steps.times_h[:-1]) / 2
    found = np.searchsorted(lighting.on_h, halfway_h) > np.searchsorted(lighting.off_h, halfway_h)
    lasts = np.diff(visits.steps.times_h) > 0
    assert found[lasts].tolist() == np.array(expected, bool)[lasts].tolist()
    assert hourly_shares([lighting], HOURS).sum() == pytest.approx(lighting.lit_hours[0])


@quickly
@given(seeds, st.floats(0.05, 2))
def test_a_timer_adds_its_delay_to_each_stay_or_the_whole_absence(seed, delay_h):
    rng = np.random.default_rng(seed)
    visits = random_visits(rng)
    stays_h, absences_h = visits.exit_h - visits.entry_h, visits.until_h - visits.exit_h
    assert chain.run_automatic_lamp(visits, 0).lit_hours == pytest.approx(stays_h.sum())
    never_off = np.full((2, 1, len(visits.steps.kinds)), 50.0)
    timed = chain.run_lamp(visits, never_off, delay_h, rng)
    assert timed.lit_hours == pytest.approx((stays_h + np.minimum(absences_h, delay_h)).sum())
    automatic = chain.run_automatic_lamp(visits, delay_h)
    assert automatic.lit_hours == pytest.approx(timed.lit_hours)
    assert automatic.switch_ons == timed.switch_ons


@pytest.mark.parametrize(
    ("lux", "chance"), [(0, 1), (100, 0.0197), (257.04, 0.0112), (900, 0.0027)]
)
def test_an_uncalibrated_model_switches_on_in_a_stay_as_daysim_does(lux, chance):
    visits = visits_of(np.array([[8, 8.2]]), np.full(HOURS, float(lux)))
    for log_odds in (
        chain.model_log_odds(PUBLISHED, visits),
        chain.lightswitch_log_odds(hunt, visits, has_timer=False),
    ):
        if_unlit, if_lit = expit(log_odds[:, 0, 1:3])
        assert (*if_unlit, *if_lit) == pytest.approx([chance, chance, 1, 1], abs=1e-4)


def test_a_rate_of_switching_off_in_the_night_gives_its_mean_wait():
    visits = visits_of(np.array([[8.0, 9.0]]), np.zeros(HOURS))
    log_odds = np.full((2, 1, len(visits.steps.kinds)), 50.0)
    log_odds[1, 0, -1] = logit(np.exp(-np.array(5 / 60 / 4)))  # Once in four hours.
    lighting = chain.run_lamp(visits, log_odds, np.inf, np.random.default_rng(0), runs=20_000)
    assert lighting.lit_hours.mean() == pytest.approx(1 + 4, abs=0.1)
