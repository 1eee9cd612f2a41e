import numpy as np
import pandas as pd
import pytest

from bpm_tasks.lab.settings import PromotionSettings
from bpm_tasks.models.promotion.rule import contest, shortfall

RATIOS = np.linspace(0, 1, 11)


def moves(true_ratio_by_day, rng):
    """The ratios that hold the alias in turn, as ten events a day arrive."""
    settings, day = PromotionSettings(), np.repeat(np.arange(len(true_ratio_by_day)), 10)
    existing, ive = rng.beta(0.5, 2, len(day)), rng.beta(1, 0.7, len(day))
    models = np.outer(RATIOS, ive) + np.outer(1 - RATIOS, existing)
    truth = true_ratio_by_day[day] * ive + (1 - true_ratio_by_day[day]) * existing
    events = pd.DataFrame({"day": day, "light_on": rng.random(len(day)) < truth})
    holders = []
    for days in range(1, len(true_ratio_by_day) + 1):
        seen, so_far = events[: 10 * days], models[:, : 10 * days]
        best = ((so_far - seen["light_on"].to_numpy()) ** 2).sum(axis=1).argmin()
        if shortfall(len(seen), days, settings):
            continue
        if not holders or contest(so_far[holders[-1]], so_far[best], seen, settings).won:
            holders.append(best)
    return RATIOS[holders]


@pytest.mark.parametrize("ratio", [0, 0.3, 0.5, 0.8, 1])
def test_unchanged_habits_move_the_alias_at_most_twice_in_thirty_days(ratio):
    rng = np.random.default_rng(1)
    assert max(len(moves(np.full(30, ratio), rng)) for _ in range(30)) <= 2


def test_changed_habits_move_it():
    rng = np.random.default_rng(2)
    for _ in range(10):
        holders = moves(np.repeat([1.0, 0.0], 30), rng)
        assert holders[-1] < holders[0]
