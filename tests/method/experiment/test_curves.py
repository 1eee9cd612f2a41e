import numpy as np
import pandas as pd
import pytest

from bpm_tasks.demo.experiment import simulate_experiment
from bpm_tasks.demo.person import Person
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import as_experiment, frequencies, likes_daylight, paper, simulate

FEW_ROWS = MethodSettings(sampled_rows=100, spread_rows=0)
LUX = np.append(0, np.geomspace(1, 50_000, 60))


def chance(experiment, lux, occupied=True, leave="none", outdoor=None):
    """Where the lamp can be switched."""
    context = {
        "occupied": occupied,
        "leave": leave,
        "outdoor": outdoor,
        "light_before": not occupied,
    }
    return synthesize(experiment, FEW_ROWS).chance(pd.DataFrame({**context, "work_area_lux": lux}))


@pytest.mark.parametrize(
    "habit",
    [
        likes_daylight,
        lambda *_: 0,
        lambda *_: 1,
        lambda *_: 0.5,
        lambda *context: context[-1] > 600,
    ],
    ids=["sensible", "never", "always", "coin flips", "backwards"],
)
def test_switching_on_falls_from_darkness_to_full_daylight(habit):
    curve = chance(as_experiment(simulate(habit)), LUX)
    assert (np.diff(curve) <= 1e-12).all()
    assert curve[0] > 0.99
    assert curve[LUX >= 10_000].max() < 0.01


def test_six_trials_make_no_certainty_but_the_tested_levels_are_respected():
    assert 0.15 < chance(paper(), [500], occupied=False, leave="short")[0] < 0.6  # 0 of 6 there.
    assert chance(paper(), [200, 500, 700]).min() > 0.85  # 44 of 45.
    assert chance(paper(), [200, 500], occupied=False).max() < 0.02  # 0 of 35.


def test_many_trials_give_their_own_frequencies_within_sampling_error():
    experiment = as_experiment(simulate(likes_daylight, repeats=40))
    counted = frequencies(experiment).query("trials >= 100")
    found = synthesize(experiment, FEW_ROWS).chance(counted)
    standard_error = np.sqrt(found * (1 - found) / counted["trials"])
    assert (np.abs(found - counted["light_on"]) < 3 * standard_error).all()


def test_shrinking_comes_nearer_to_the_truth_than_counting():
    shrunk, counted = [], []
    for seed in range(10):
        person = Person.at_random(seed)
        few, many = (
            as_experiment(simulate_experiment(person, participants=n, seed=seed + n))
            for n in (1, 40)
        )
        both = frequencies(few).merge(
            frequencies(many), on=few.factors.columns, suffixes=("", "_true")
        )
        shrunk += [*(synthesize(few, FEW_ROWS).chance(both) - both["light_on_true"])]
        counted += [*(both["light_on"] - both["light_on_true"])]
    assert np.square(shrunk).mean() < 0.7 * np.square(counted).mean()


def test_outdoor_light_gets_an_effect_only_if_it_was_varied_apart_and_has_one():
    def effect(habit, apart):
        experiment = as_experiment(simulate(habit, apart=apart))
        return chance(experiment, [500] * 2, outdoor=["dark", "bright"]) @ [1, -1]

    def minds_the_sky(event, leave, outdoor, lux):
        return (0.1 if outdoor == "bright" else 0.9) * (event in ("arrival", "return"))

    assert effect(minds_the_sky, apart=True) > 0.5
    assert effect(minds_the_sky, apart=False) == effect(likes_daylight, apart=True) == 0
