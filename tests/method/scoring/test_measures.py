import numpy as np
import pandas as pd
import pytest

from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.scoring.measures import Outcomes, errors
from bpm_tasks.method.scoring.ratios import Ratios


def outcomes(light_on, day, lux=100.0):
    contexts = {"occupied": True, "leave": "none", "outdoor": None, "work_area_lux": lux}
    return Outcomes.of(pd.DataFrame({"light_on": light_on, "day": day, **contexts}), FACTORS)


def test_a_worked_example():
    found = errors(
        np.array([0.9, 0.9, 0.9, 0.3]), outcomes([1, 1, 0, 0], [1, 1, 2, 2], [9, 9, 9, 900])
    )
    assert found["brier"] == pytest.approx((0.01 + 0.01 + 0.81 + 0.09) / 4)
    assert found["log_loss"] == pytest.approx(-np.log([0.9, 0.9, 0.1, 0.7]).mean())
    assert found["calibration_error"] == pytest.approx((0.7 + 0.3) / 4)
    assert found["context_mae"] == pytest.approx((0.9 - 2 / 3 + 0.3) / 2)
    assert (found["brier_low"], found["brier_high"]) == pytest.approx((0.01, 0.45))


def test_the_interval_covers_the_truth_although_days_differ():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(100):
        day = np.repeat(np.arange(40), 10)
        light_on = rng.random(400) < rng.random(40)[day]
        found = errors(np.full(400, 0.8), outcomes(light_on, day))
        covered += found["brier_low"] <= (0.2**2 + 0.8**2) / 2 <= found["brier_high"]
    assert covered >= 88


def test_no_day_helps_to_choose_its_own_model():
    always_on, always_off = np.ones(2), np.zeros(2)
    ratios = Ratios({0: always_on, 1: always_off}, np.array([1.0, 0]), np.array([1, 2]))
    assert ratios.cross_validated.tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(10))
def test_the_best_ratio_alone_takes_the_cross_validated_score_which_is_never_better(seed):
    rng = np.random.default_rng(seed)
    light_on, predicted = rng.integers(2, size=40), dict(enumerate(rng.random((5, 40))))
    ratios = Ratios(predicted, light_on, np.arange(40) // 4)
    for alpha, own in predicted.items():
        own, chosen, shown = (
            np.square(each - light_on).mean()
            for each in (own, ratios.cross_validated, ratios.held_out(alpha))
        )
        assert own <= shown == (chosen if alpha == ratios.best else own)
