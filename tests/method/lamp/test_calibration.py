from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.demo.person import Person
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.lamp.calibration import calibrate
from bpm_tasks.method.lamp.held_out import HeldOut
from bpm_tasks.method.lamp.model import SHIFTS, LampModel
from bpm_tasks.method.lamp.replay import replay
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.logistic import Trials, fit_rare_events
from tests.method.lamp.records import changing_person, found_change, record_of

EXISTING = {0.0: lightswitch_table(hunt, FACTORS)}
BRIGHTER = {1.0: lightswitch_table(lambda lux: hunt(np.asarray(lux) / 7), FACTORS)}


def logged(person, days=35, **options):
    office = simulate_office(days=days, interval_s=60, habits=person, seed=person.seed, **options)
    return record_of(office)


@pytest.fixture(scope="module")
def record():
    return logged(Person())


def test_no_day_helps_to_predict_itself_or_to_choose_its_ratio(record):
    today = record.event_days == record.days[3]
    flipped = replace(
        record, events=record.events.assign(light_on=record.events["light_on"] ^ today)
    )
    before, after = (
        calibrate(EXISTING | BRIGHTER, each).held_out.predict(record) for each in (record, flipped)
    )
    assert after[today] == pytest.approx(before[today])
    assert not np.allclose(after[~today], before[~today], atol=1e-3)


def test_it_takes_the_best_prior_and_comes_near_the_true_chances(record):
    fitted, unseen = calibrate(EXISTING | BRIGHTER, record), logged(Person(seed=1), days=70).events
    assert fitted.alpha == 1
    assert np.abs(fitted.held_out.model.predict(unseen) - unseen["chance"]).mean() < 0.08


@pytest.mark.parametrize("seed", range(3))
def test_someone_who_likes_much_light_does_not_switch_on_in_full_daylight(seed):
    model = calibrate(EXISTING, logged(Person(threshold_lux=800, seed=seed))).held_out.model
    entries = {"occupied": True, "leave": "none", "light_before": False}
    chances = model.predict(pd.DataFrame({**entries, "work_area_lux": [400, 1000, 3000, 20_000]}))
    assert (np.diff(chances) < 0).all()
    assert chances[-1] < 0.05 < 0.7 < chances[0]


def test_lights_that_come_on_by_themselves_are_learned_in_any_daylight():
    record = logged(Person(habit_share=1, forgetfulness=1), off_after_min=15)
    predicted = calibrate(EXISTING, record).held_out.predict(record)
    assert np.square(predicted - record.events["light_on"]).mean() < 0.005


def test_someone_who_always_leaves_it_on_overnight_is_learned():
    record = logged(Person(forgetfulness=1, has_cleaner=True))
    departures = record.events.query("kind == 'departure' and light_before")
    assert calibrate(EXISTING, record).held_out.model.predict(departures).min() > 0.9


def test_bytes_keep_the_model_its_uncertainty_and_its_stand_ins(record):
    fitted = calibrate(EXISTING, record).held_out
    restored = HeldOut.from_bytes(fitted.model.to_bytes(), fitted.stand_ins_to_bytes())
    np.testing.assert_array_equal(restored.predict(record), fitted.predict(record))
    np.testing.assert_array_equal(restored.model.covariance, fitted.model.covariance)


def test_a_missing_previous_state_is_weighted_as_the_office_had_it(record):
    model = calibrate(EXISTING, record).held_out.model
    entries = record.events.query("occupied")
    unlit, lit = (model.predict(entries.assign(light_before=state)) for state in (False, True))
    share = entries["light_before"].mean()
    for unknown in (entries.drop(columns="light_before"), entries.assign(light_before=None)):
        assert model.predict(unknown) == pytest.approx(share * lit + (1 - share) * unlit, abs=0.01)


def test_an_event_whose_previous_state_is_unknown_is_not_taken_as_unlit(record):
    exits = ~record.events["occupied"]
    blind = record.events.assign(
        light_before=record.events["light_before"].astype(object).mask(exits)
    )
    model = calibrate(EXISTING, replace(record, events=blind)).held_out.model
    assert model.predict(record.events[exits].assign(light_before=False)).max() < 0.001


def test_the_doubt_about_an_event_that_never_happened_is_near_the_exact_posterior():
    fit = fit_rare_events(
        Trials(*np.ones((1, 1, 1)), *np.array([[0.0], [0], [25]])),
        np.array([-4.0]),
        np.array([2.0]),
    )
    grid = np.linspace(-15, 3, 2000)
    density = np.exp(-25 * np.logaddexp(0, grid) - ((grid + 4) / 2) ** 2 / 2)
    exact = grid[np.searchsorted(density.cumsum() / density.sum(), [0.5, 0.975])]
    found = fit.coefficients[0] + np.array([0, 1.96]) * np.sqrt(fit.covariance[0, 0])
    assert found == pytest.approx(exact, abs=0.4)


@pytest.mark.parametrize("seed", range(6))
def test_a_timer_is_found_and_a_cleaner_is_none(seed):
    person, minutes = replace(Person.at_random(seed), has_cleaner=True), [10, 15, 30][seed % 3]
    leaves_it_on = replace(person, forgetfulness=0.7)
    assert logged(leaves_it_on).timer_min() is None
    timed = logged(leaves_it_on, off_after_min=minutes)
    assert timed.timer_min() == pytest.approx(minutes, abs=0.2)
    assert replace(timed, stated_timer_min=7).timer_min() == 7
    assert replace(timed, stated_timer_min=False).timer_min() is None


@pytest.mark.parametrize("off_after_min", [None, 20])
def test_the_replay_of_a_calibrated_model_is_near_the_measured_hours(off_after_min):
    record = logged(Person(forgetfulness=0.2), days=70, off_after_min=off_after_min)
    fitted = calibrate(EXISTING, record).held_out
    found = replay(fitted, fitted.model, hunt, record)
    assert found["low"] < found["measured_lit_hours"] < found["high"]
    assert not found["misses"]
    assert found["existing_lit_hours"] < 0.7 * found["measured_lit_hours"]


def test_the_replay_of_a_wrong_model_is_reported_as_a_miss(record):
    shifts = np.array([shift.uncalibrated for shift in SHIFTS.values()])
    wrong = LampModel(EXISTING[0], shifts, 0.01 * np.eye(len(SHIFTS)))
    assert replay(HeldOut(wrong), wrong, hunt, record)["misses"]


@pytest.mark.parametrize("seed", range(4))
def test_a_change_of_habits_is_dated_within_three_weeks_and_not_before_it_happens(seed):
    person = changing_person("both", seed)
    office = simulate_office(days=91, interval_s=60, habits=person, seed=seed)
    assert found_change(record_of(office, until=person.on)) is None
    assert abs(found_change(record_of(office)) - person.on) <= timedelta(4)
