from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks._util.times import HOUR_MS, to_ms
from bpm_tasks.design.measured import measured_presence, whole_days
from bpm_tasks.design.presence import Presence, as_stays, standard_presence
from bpm_tasks.design.visits import visits_of
from bpm_tasks.design.year import Year
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import DEPARTURE, FACTORS, LONG_LEAVE, SHORT_LEAVE
from bpm_tasks.method.lamp import chain, tabulated
from bpm_tasks.method.lamp.lighting import hourly_shares
from bpm_tasks.method.lamp.model import SHIFTS, LampModel
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.table import expit
from bpm_tasks.sensors.events.states import StateChannel, timeline
from tests.labs import simulated_lab

YEAR = Year(2017, "America/Chicago")
stay = st.tuples(st.floats(0, 24), st.floats(0, 24)).map(sorted)
days = st.lists(st.lists(stay, max_size=3).map(as_stays), min_size=1, max_size=3)


def in_any_daylight(days, rng):
    lux = rng.lognormal(5, 2, YEAR.hours) * rng.integers(2, size=YEAR.hours)
    return visits_of(Presence([days] * 7, {}).draw_year(YEAR, rng), lux), lux


@settings(max_examples=15, deadline=None, derandomize=True)
@given(days, st.integers(0, 1000))
def test_any_presence_and_any_model_give_a_believable_lamp(days, seed):
    visits, lux = in_any_daylight(days, rng := np.random.default_rng(seed))
    model = LampModel(lightswitch_table(hunt, FACTORS), rng.normal(0, 3, len(SHIFTS)), np.eye(1))
    errors = rng.normal(size=len(SHIFTS))
    table = tabulated.shifted(tabulated.tabulate(model, {}), errors)
    log_odds = table.reshape(2, 1, -1)[..., tabulated.cells_of(visits.steps)]
    exact = chain.model_log_odds(replace(model, shifts=model.shifts + errors), visits)
    assert np.abs(expit(log_odds) - expit(exact)).sum() <= 0.003 * exact.size

    lighting = chain.run_lamp(visits, log_odds, np.inf, rng)
    comes_on_h = lighting.on_h
    assert (
        comes_on_h <= visits.exit_h[np.searchsorted(visits.entry_h, comes_on_h, "right") - 1]
    ).all()
    assert lighting.switch_ons == len(comes_on_h)
    shares = hourly_shares([lighting], YEAR.hours)
    assert shares.sum() == pytest.approx(lighting.lit_hours[0])
    assert shares @ lux == pytest.approx(lighting.weighted_hours(lux)[0])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(days, st.integers(0, 1000))
def test_leaving_out_the_idle_steps_changes_no_lamp(days, seed):
    visits, _ = in_any_daylight(days, rng := np.random.default_rng(seed))
    published = tabulated.lightswitch(hunt)
    tables = [tabulated.shifted(published, rng.normal(0, sd, len(SHIFTS))) for sd in (0, 1, 15)]
    lamps = [tabulated.Lamps(tables[:1]), tabulated.Lamps(tables[1 : 2 + seed % 2])]
    cells, luck = tabulated.cells_of(visits.steps), chain.Luck.drawn(visits, rng)
    outcomes = np.concatenate([luck.at_steps < each.chances[..., cells] for each in lamps], axis=1)
    waits_h = luck.in_absences.repeat(outcomes.shape[1], 0)
    few = tabulated.steps_that_count(lamps, visits.steps, cells, luck.at_steps[0])
    quick, whole = (
        vars(chain.follow(visits, at, outcomes[..., at], np.inf, waits_h))
        for at in (few, np.arange(len(cells)))
    )
    np.testing.assert_equal(quick, whole)


def test_the_standard_day_keeps_to_the_clock_in_a_year_of_standard_time():
    stays = standard_presence().draw_year(YEAR, np.random.default_rng(0))
    visits = visits_of(stays, np.zeros(YEAR.hours))
    following = chain.run_automatic_lamp(visits, 0)
    shares = pd.Series(hourly_shares([following], YEAR.hours), YEAR.hour_starts)
    workday = [1, 1, 0.75, 1, 0, 1, 1, 0.75, 1]
    assert shares["2017-01-02"].tolist() == [0] * 8 + workday + [0] * 7
    assert shares["2017-07-03"].tolist() == [0] * 7 + workday + [0] * 8
    assert shares["2017-07-01":"2017-07-02"].sum() == 0
    assert visits.exit_situation[:4].tolist() == [SHORT_LEAVE, LONG_LEAVE, SHORT_LEAVE, DEPARTURE]


def test_only_whole_sound_days_are_drawn_from_and_empty_ones_count():
    zone = ZoneInfo("America/Chicago")

    def at(*hours):
        return to_ms(datetime(2016, 10, 3, tzinfo=zone)) + np.array(hours) * HOUR_MS

    spans_ms = np.array([at(5, 80), at(82, 150)])
    channel = StateChannel(at(5, 33, 41, 82), np.array([0, 1, 0, 0]), spans_ms)
    found = whole_days(timeline(channel), [tuple(at(100, 101))], zone)
    assert {day.day: stays.tolist() for day, stays in found} == {4: [[9, 17]], 5: [], 8: []}


def test_a_day_with_a_missed_motion_download_is_no_empty_day(lab):
    office = simulated_lab(lab.root, interval_s=600)
    office.ingest()
    with office.open() as opened:
        before = measured_presence(opened, "room").origin
    office.bpm("withdraw", sorted(office.inbox.glob("*10000002*"))[2].name)
    with office.open() as opened:
        assert measured_presence(opened, "room").origin["weekdays"] == before["weekdays"] - 2
