import numpy as np
import pandas as pd
import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.method.experiment.own_factors import level_positions
from bpm_tasks.method.experiment.ranking import rank_factors
from bpm_tasks.method.experiment.reader import read_experiment
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.settings import MethodSettings
from tests.method import planted
from tests.method.participants import existing_as_published

FEW_ROWS = MethodSettings(sampled_rows=100, spread_rows=0)


@pytest.fixture(scope="module")
def table():
    return planted.answered(planted.balanced(6, seed=0), seed=0, threshold_times=2)


def test_a_planted_effect_comes_first_and_an_idle_factor_gets_none(table):
    experiment = planted.as_experiment(table)
    first, second = (each for each in rank_factors(experiment)["factors"] if each.get("own"))
    assert (first["factor"], first["changes"]) == ("blinds", ["switching on at entries"])
    assert 0 < first["r2_low"] < first["r2"] < first["r2_high"]
    assert (second["factor"], second["beyond_noise"], second["r2"]) == ("task", False, 0)

    levels = {"blinds": ["up", "down", "up", None], "task": ["screen", "screen", "reading", None]}
    contexts = pd.DataFrame(levels).assign(occupied=1, leave="none", light_before=0)
    chances = synthesize(experiment, FEW_ROWS).chance(contexts.assign(work_area_lux=400))
    up, down, up_reading, unknown = chances
    assert down > up + 0.1
    assert up_reading == up
    assert unknown == pytest.approx((up + down) / 2)


@pytest.mark.parametrize("design", [planted.blinds_darken_the_desk, planted.blinds_by_participant])
def test_a_factor_gets_no_credit_for_the_daylight_or_the_people_that_came_with_it(design):
    assert planted.credited(planted.answered(design(6, seed=0), seed=0, threshold_times=1)) == []


def test_of_two_factors_that_always_went_together_the_first_gets_the_effect(table):
    twins = table.assign(task=np.where(table["blinds"] == "down", "screen", "reading"))
    ranking = rank_factors(planted.as_experiment(twins))
    assert [each["factor"] for each in ranking["factors"] if each.get("changes")] == ["blinds"]
    assert "blinds and task always went together" in ranking["note"]


def test_with_arrivals_alone_the_exits_are_the_existing_bpms(table):
    arrivals = table.query("event == 'arrival' and participant == 'P1'").drop(columns="outdoor")
    synthetic = synthesize(planted.as_experiment(arrivals), FEW_ROWS)
    exits = pd.DataFrame({"leave": ["short", "long", "none"]})
    exits = exits.assign(occupied=False, light_before=True, work_area_lux=300)
    assert synthetic.chance(exits) == pytest.approx(existing_as_published(exits), abs=0.005)


def test_a_level_is_found_however_it_is_typed(table):
    shade = table.assign(shade=np.where(table["blinds"] == "down", 100, 0))
    factors = read_experiment(shade.to_csv().encode(), own_names=["shade", "task"]).factors
    assert level_positions(factors, {"Shade": 100.0, "task": "READING"}) == {"shade": 1, "task": 0}
    with pytest.raises(UserError, match=r"shade is '50'\. Write 0 or 100"):
        level_positions(factors, {"shade": 50})
    with pytest.raises(UserError, match=r"no factor 'blinds'\. Its own factors: shade, task"):
        level_positions(factors, {"blinds": "up"})
