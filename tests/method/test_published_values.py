import pytest

from bpm_tasks.method.existing import existing_bpm, gunay, hunt, reinhart_voss
from bpm_tasks.method.experiment.hmm import paper_probabilities
from bpm_tasks.method.factors import PAPER_FACTORS
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import LUX, paper

TABLE_6 = {  # occupied, leave: the light on at dark, normal, bright, then the light off
    (False, "none"): (0.06, 0.06, 0.06, 0.29, 0.29, 0.07),
    (False, "short"): (0.04, 0, 0.04, 0.03, 0.07, 0.03),
    (False, "long"): (0, 0, 0, 0.07, 0.07, 0.07),
    (True, "none"): (0.25, 0.25, 0.24, 0, 0, 0.01),
}


def test_tables_5_and_6():
    initial, transitions, observations = paper_probabilities(paper().rows, PAPER_FACTORS)
    assert initial.tolist() == pytest.approx([0.5, 0.5])
    on_then_off = transitions.reindex(index=[True, False], columns=[True, False])
    assert on_then_off.round(2).to_numpy().tolist() == [[0.35, 0.65], [0.96, 0.04]]
    for situation, printed in TABLE_6.items():
        found = [
            observations[(*situation, *pair)][on] for on in (True, False) for pair in LUX.items()
        ]
        assert found == pytest.approx(printed, abs=0.01)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (hunt, [0.1110, 0.0106, 0]),
        (reinhart_voss, [0.2009, 0.0667, 0.0427]),
        (gunay, [0.4502, 0.0522, 0.0090]),
    ],
)
def test_the_existing_bpms(model, values):
    assert model([200, 500, 700]) == pytest.approx(values, abs=5e-5)
    assert existing_bpm(MethodSettings(existing_bpm=model.__name__)) is model
    assert 0.8 < model([0])[0] <= 1


@pytest.mark.parametrize(
    ("own", "values"),
    [
        ({"a": -0.0175, "b": -4.0835, "c": 1.0361, "m": 1.8223}, [0.1110, 0.0106, 0]),
        ({"intercept": 1.6, "slope": -0.009}, [0.4502, 0.0522, 0.0090]),
        ({"lux": [300, 700], "probability": [0.8, 0]}, [0.8, 0.4, 0]),
    ],
)
def test_a_users_own_bpm(own, values):
    stored = MethodSettings(existing_bpm=own).model_dump_json()
    model = existing_bpm(MethodSettings.model_validate_json(stored))
    assert model([200, 500, 700]) == pytest.approx(values, abs=5e-5)


def test_a_table_must_be_a_curve():
    with pytest.raises(ValueError, match="rising order"):
        MethodSettings(existing_bpm={"lux": [7, 3], "probability": [0, 1]})
