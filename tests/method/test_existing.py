import numpy as np
import pytest

from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.settings import MethodSettings


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["hunt", "reinhart_voss", "gunay"])
def test_a_falling_chance_from_darkness_to_sunlight(name):
    chances = existing_bpm(MethodSettings(existing_bpm=name))([0, *np.geomspace(0.01, 1e6)])
    assert 0.8 < chances[0] <= 1
    assert (np.diff(chances) <= 0).all()
    assert chances[-1] == 0
