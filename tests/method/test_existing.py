import numpy as np
import pytest

from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.settings import MethodSettings

PUBLISHED = {
    "hunt": [0.1110, 0.0106, 0],
    "reinhart_voss": [0.2009, 0.0667, 0.0427],
    "gunay": [0.4502, 0.0522, 0.0090],
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_values_at_the_papers_levels(name):
    bpm = existing_bpm(MethodSettings(existing_bpm=name))
    assert bpm([200, 500, 700]) == pytest.approx(PUBLISHED[name], abs=5e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PUBLISHED)
def test_a_falling_chance_from_darkness_to_sunlight(name):
    chances = existing_bpm(MethodSettings(existing_bpm=name))([0, *np.geomspace(0.01, 1e6)])
    assert 0.8 < chances[0] <= 1
    assert (np.diff(chances) <= 0).all()
    assert chances[-1] == 0
