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
from bpm_tasks.design.year import Year
from bpm_tasks.design.years import Zone, simulate_year, visits_of
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import DEPARTURE, FACTORS, LONG_LEAVE, SHORT_LEAVE
from bpm_tasks.method.lamp import chain
from bpm_tasks.method.lamp.model import SHIFTS, LampModel
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.table import logit
from bpm_tasks.sensors.events.states import StateChannel, timeline
from tests.labs import simulated_lab

YEAR = Year(2017, "America/Chicago")
stay = st.tuples(st.floats(0, 24), st.floats(0, 24)).map(sorted)
days = st.lists(st.lists(stay, max_size=3).map(as_stays), min_size=1, max_size=3)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(days, st.integers(0, 1000))
def test_any_presence_and_any_model_give_a_believable_lamp(days, seed):
    rng = np.random.default_rng(seed)
    zone = Zone(YEAR, rng.uniform(0, 500, YEAR.hours), Presence([days] * 7, {}), None)
    shifts = rng.normal(0, 3, len(SHIFTS))
    model = LampModel(lightswitch_table(hunt, FACTORS), shifts, np.eye(len(SHIFTS)))
    year = simulate_year(zone, model, model, hunt, rng)
    present_h = (year.visits.exit_h - year.visits.entry_h).sum()
    assert year.lightings["follows_presence"].lit_hours == pytest.approx(present_h)
    for lighting in (*year.lightings.values(), year.uncertain):
        change = np.diff(lighting.lit[0].astype(int), prepend=0)
        assert (change[year.visits.steps.absences] <= 0).all()
        assert lighting.switch_ons == (change == 1).sum()
        assert lighting.hourly_shares(YEAR.hours).sum() == pytest.approx(lighting.lit_hours[0])


def test_the_standard_day_keeps_to_the_clock_in_a_year_of_standard_time():
    stays = standard_presence().draw_year(YEAR, np.random.default_rng(0))
    visits = visits_of(stays, np.zeros(YEAR.hours))
    following = chain.run_lamp(
        visits, logit(chain.presence_chances(visits)), np.inf, np.random.default_rng(0)
    )
    shares = pd.Series(following.hourly_shares(YEAR.hours), YEAR.hour_starts)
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
