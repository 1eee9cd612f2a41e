import numpy as np
import pandas as pd
import pytest

from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import YES_OR_NO, Factor, Factors


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("level_counts", [(), (2,), (3, 9, 5), (40, 30, 20)])
def test_each_row_gets_its_own_curve_however_many_combinations_there_are(level_counts, seed):
    conditions = (
        Factor(f"c{n}", "", "", YES_OR_NO if n == 2 else tuple(map(str, range(n))), optional=True)
        for n in level_counts
    )
    factors, rng = Factors(tuple(conditions)), np.random.default_rng(seed)
    known = Contexts.at_random(factors, rng.uniform(0, 1, 1500), rng)
    table, weights = known.to_frame(), rng.normal(size=1 + len(level_counts))
    expected = np.vstack([known.situation, known.conditions]).astype(float)
    if level_counts:  # A straight line's mean over the levels is its value at the middle one.
        table.iloc[::3, 2], expected[1, ::3] = None, (level_counts[0] - 1) / 2

    read = Contexts.from_frame(table, Factors.from_json(factors.to_json()))

    pd.testing.assert_frame_equal(read.to_frame(), table, check_dtype=False)
    found = read.evaluate(lambda levels, lux: weights @ levels + lux)
    assert found == pytest.approx(weights @ expected + known.lux)
