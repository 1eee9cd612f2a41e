import pytest

from bpm_tasks.method.experiment.ranking import rank_factors
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.network.learning_curve import LearningCurve, learning_curve
from bpm_tasks.method.network.ranking import rank_features
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import as_experiment, paper, simulate

SETTINGS = MethodSettings()
CAUSES = {
    "outdoor": lambda event, leave, outdoor, lux: 0.9 if outdoor == "normal" else 0.2,
    "work_area": lambda event, leave, outdoor, lux: 0.9 if lux < 300 else 0.2,
    "leave": lambda event, leave, outdoor, lux: 0.9 if leave == "short" else 0.2,
    "occupied": lambda event, *_: 0.9 if event in ("arrival", "return") else 0.2,
}


def by_networks(experiment):
    return rank_features(synthesize(experiment, SETTINGS), SETTINGS)


@pytest.mark.parametrize("rank", [rank_factors, pytest.param(by_networks, marks=pytest.mark.slow)])
@pytest.mark.parametrize("cause", CAUSES)
def test_a_planted_cause_comes_first(cause, rank):
    ranking = rank(as_experiment(simulate(CAUSES[cause], apart=True)))
    assert ranking["factors"][0]["factor"] == cause
    assert ranking["factors"][0].get("r2_low", 1) > 0
    assert ranking["note"] is None


def test_the_papers_two_illuminances_cannot_be_told_apart():
    ranking = rank_factors(paper())
    r2 = {each["factor"]: each["r2"] for each in ranking["factors"]}
    assert "cannot be told apart" in ranking["note"]
    assert r2["outdoor"] == pytest.approx(r2["work_area"], abs=0.02)


def test_coin_flips_are_seldom_ranked():
    experiments = (as_experiment(simulate(lambda *_: 0.5, seed=seed)) for seed in range(20))
    factors = [each for experiment in experiments for each in rank_factors(experiment)["factors"]]
    assert sum(each["beyond_noise"] for each in factors) <= 0.025 * len(factors)
    assert max(each["r2"] for each in factors) < 0.1


@pytest.mark.slow
def test_the_learning_curve_falls_and_has_a_knee():
    curve = learning_curve(synthesize(paper(), SETTINGS), SETTINGS)
    assert curve.mae[-1] < curve.mae[0] / 5
    assert curve.rows[0] < curve.knee < curve.rows[-1]
    assert LearningCurve([10, 100, 1000, 10_000], [0.5, 0.1, 0.011, 0.01]).knee == 1000
