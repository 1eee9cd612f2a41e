from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks.lab.warehouse.segments import columns, unpacked

evenly = st.builds(
    range, st.integers(0, 999), st.integers(0, 86_400_000), st.integers(10**5, 10**7)
)
anyhow = st.lists(st.integers(0, 86_399_999), unique=True).map(sorted)


@settings(max_examples=50, derandomize=True)
@given(evenly | anyhow)
def test_python_and_sql_get_back_the_readings_that_were_stored(times):
    offsets_ms = np.array(times, np.int32)
    thousandths = np.random.default_rng(0).integers(-999_000, 2 * 10**9, len(times), np.int32)
    listed, step_ms, values, packed = columns(offsets_ms, thousandths)
    np.testing.assert_equal(unpacked(SimpleNamespace(packed=packed)), (offsets_ms, thousandths))
    in_sql = listed + step_ms * np.arange(len(values)) if step_ms else listed
    np.testing.assert_equal((in_sql, values), (offsets_ms, thousandths))
