from functools import partial

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.scoring.baselines import base_rate, lightswitch_2002, logistic_regression


def test_lightswitch_follows_its_published_tables():
    events = pd.DataFrame(
        [
            (True, True, None, 1),
            (True, False, None, 0.1110),
            (False, False, 600, 0),
            (False, True, 600, 1 - 0.086),
            (False, True, 3 * 3600, 1 - 0.60),
            (False, True, None, 1 - 0.999),
            (False, None, 600, 3 / 4 * (1 - 0.086)),  # As often lit as at the other exits.
        ],
        columns=["occupied", "light_before", "absence_s", "expected"],
    ).assign(work_area_lux=200.0)
    assert lightswitch_2002(events) == pytest.approx(events["expected"].to_numpy(), abs=1e-4)
    with_sensor = lightswitch_2002(events, has_timer=True)[3:6]
    assert with_sensor == pytest.approx([1 - 0.092, 1 - 0.30, 1 - 0.593])


@pytest.mark.parametrize("baseline", [base_rate, partial(logistic_regression, factors=FACTORS)])
def test_a_fitted_baseline_never_sees_the_day_that_it_predicts(baseline):
    events = simulate_office(days=14, interval_s=600).events
    events["day"] = events["occurred_at"].dt.tz_convert("America/Chicago").dt.date
    today = events["day"] == events["day"].iloc[0]
    flipped = events.assign(light_on=events["light_on"].astype(bool) ^ today)
    assert baseline(flipped)[today] == pytest.approx(baseline(events)[today])
    assert not np.allclose(baseline(flipped)[~today], baseline(events)[~today])


def test_a_lamp_that_is_never_off_can_be_fitted():
    events = simulate_office(days=7, interval_s=600).events.assign(light_on=True, light_before=True)
    assert (
        logistic_regression(events.assign(day=events["occurred_at"].dt.date), FACTORS) > 0.95
    ).all()
