import pytest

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


@pytest.mark.parametrize("cause", CAUSES)
def test_a_planted_cause_comes_first(cause):
    experiment = as_experiment(simulate(CAUSES[cause], apart=True))
    ranking = rank_features(synthesize(experiment, SETTINGS), SETTINGS)
    assert next(iter(ranking.r2)) == cause
    assert ranking.note is None


def test_the_papers_two_illuminances_cannot_be_told_apart():
    ranking = rank_features(synthesize(paper(), SETTINGS), SETTINGS)
    assert "cannot be told apart" in ranking.note
    assert ranking.r2["outdoor"] == pytest.approx(ranking.r2["work_area"], abs=0.02)


def test_the_learning_curve_falls_and_has_a_knee():
    curve = learning_curve(synthesize(paper(), SETTINGS), SETTINGS)
    assert curve.mae[-1] < curve.mae[0] / 5
    assert curve.rows[0] < curve.knee < curve.rows[-1]
    assert LearningCurve([10, 100, 1000, 10_000], [0.5, 0.1, 0.011, 0.01]).knee == 1000
