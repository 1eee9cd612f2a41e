from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks._util.times import HOUR_MS, to_ms
from bpm_tasks.design import lighting
from bpm_tasks.design.measured import whole_days
from bpm_tasks.design.presence import Presence, as_stays, standard_presence
from bpm_tasks.design.switching import given_previous_state
from bpm_tasks.design.year import Year
from bpm_tasks.method.existing import hunt
from bpm_tasks.sensors.events.states import StateChannel, timeline

YEAR = Year(2017, "America/Chicago")
stay = st.tuples(st.floats(0, 24), st.floats(0, 24)).map(sorted)
days = st.lists(st.lists(stay, max_size=3).map(as_stays), min_size=1, max_size=3)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(days, st.integers(0, 1000))
def test_any_presence_and_any_model_give_a_believable_lamp(days, seed):
    rng = np.random.default_rng(seed)
    years = [Presence([days] * 7, {}).draw_year(YEAR, rng) for _ in range(3)]
    events = lighting.Events.of(years, rng.uniform(0, 500, YEAR.hours))
    draws = rng.random(events.real.shape)
    following = lighting.following_presence(events)
    assert following.lit_hours == pytest.approx([np.diff(stays).sum() for stays in years])
    for result in (
        lighting.under_updated_bpm(events, lambda rows: rng.random(len(rows)), draws),
        lighting.under_existing_bpm(events, hunt, draws),
        following,
    ):
        change = np.diff(result.lit.astype(int), prepend=0)
        assert (change[events.entry] >= 0).all()
        assert (change[~events.entry] <= 0).all()
        assert (result.switch_ons == (change == 1).sum(axis=1)).all()
        for year in range(3):
            assert result.hourly_shares(year).sum() == pytest.approx(result.lit_hours[year])


def test_the_standard_day_keeps_to_the_clock_in_a_year_of_standard_time():
    stays = standard_presence().draw_year(YEAR, np.random.default_rng(0))
    events = lighting.Events.of([stays], np.zeros(YEAR.hours))
    shares = pd.Series(lighting.following_presence(events).hourly_shares(0), YEAR.hour_starts)
    workday = [1, 1, 0.75, 1, 0, 1, 1, 0.75, 1]
    assert shares["2017-01-02"].tolist() == [0] * 8 + workday + [0] * 7
    assert shares["2017-07-03"].tolist() == [0] * 7 + workday + [0] * 8
    assert shares["2017-07-01":"2017-07-02"].sum() == 0
    assert events.contexts["leave"][1:8:2].tolist() == ["short", "long", "short", "none"]


def test_only_whole_sound_days_are_drawn_from_and_empty_ones_count():
    zone = ZoneInfo("America/Chicago")

    def at(*hours):
        return to_ms(datetime(2016, 10, 3, tzinfo=zone)) + np.array(hours) * HOUR_MS

    spans_ms = np.array([at(5, 80), at(82, 150)])
    channel = StateChannel(at(5, 33, 41, 82), np.array([0, 1, 0, 0]), spans_ms)
    found = whole_days(timeline(channel), [tuple(at(100, 101))], zone)
    assert {day.day: stays.tolist() for day, stays in found} == {4: [[9, 17]], 5: [], 8: []}


def test_decisions_set_the_level_and_without_any_the_model_stands():
    def model(rows):
        return np.full(len(rows), 0.5)

    entries = pd.DataFrame({"occupied": True, "leave": "none", "work_area_lux": [300.0] * 200})
    seen = entries.assign(light_on=np.arange(200) < 20, weight=1.0)
    assert given_previous_state(model, seen)(entries) == pytest.approx(0.1, abs=0.002)
    assert given_previous_state(model, seen[:0])(entries) == pytest.approx(0.5)
    assert given_previous_state(model, seen.assign(weight=0))(entries) == pytest.approx(0.5)
