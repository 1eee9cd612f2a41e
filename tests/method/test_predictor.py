from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.method import predictor
from bpm_tasks.method.contexts import ContextError, Contexts
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.network.preprocessing import fit_encoding
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import grid

CONTEXTS = grid([0, *np.geomspace(0.01, 100_000, 300)])


@pytest.fixture(scope="module")
def network():
    rng = np.random.default_rng(0)
    weights = []
    for inputs, outputs in pairwise([len(FACTORS.features), 300, 300, 1]):
        weights += [rng.normal(0, 2 * inputs**-0.5, (inputs, outputs)), rng.normal(size=outputs)]
    encoding = fit_encoding(
        Contexts.from_frame(CONTEXTS.query("work_area_lux < 10000"), FACTORS), MethodSettings()
    )
    return Network(tuple(array.astype(np.float32) for array in weights), encoding)


def test_the_shortcut_equals_the_forward_pass(network):
    w1, b1, w2, b2, w3, b3 = network.weights
    inputs = network.encoding.encode(Contexts.from_frame(CONTEXTS, FACTORS))
    logit = np.maximum(np.maximum(inputs @ w1 + b1, 0) @ w2 + b2, 0) @ w3 + b3
    np.testing.assert_allclose(network.predict(CONTEXTS), 1 / (1 + np.exp(-logit[:, 0])), atol=1e-9)


def test_bytes_keep_the_predictions(network):
    restored = Network.from_bytes(network.to_bytes())
    np.testing.assert_array_equal(restored.predict(CONTEXTS), network.predict(CONTEXTS))


@pytest.mark.parametrize(
    "respell",
    [
        lambda frame: frame.astype({"occupied": float}),
        lambda frame: frame.astype({"occupied": "Int64", "leave": "category"}),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(str).map(lambda cell: f" {cell.upper()} "),
    ],
)
def test_other_spellings_predict_the_same_and_are_left_alone(network, respell):
    frame = respell(CONTEXTS)
    np.testing.assert_allclose(network.predict(frame), network.predict(CONTEXTS))
    pd.testing.assert_frame_equal(frame, respell(CONTEXTS))


def test_a_missing_outdoor_level_is_averaged_over(network):
    three = grid([300]).query("occupied and light_before")
    for unknown in (three.drop(columns="outdoor"), three.assign(outdoor=[None, np.nan, ""])):
        assert network.predict(unknown) == pytest.approx([network.predict(three).mean()] * 3)


def test_no_rows_give_no_predictions(network):
    assert network.predict(CONTEXTS.iloc[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("work_area_lux", -1, "row 1: work_area_lux is '-1'"),
        ("work_area_lux", None, "row 1: work_area_lux is missing"),
        ("work_area_lux", "dim", "row 1: work_area_lux is 'dim'"),
        ("work_area_lux", np.inf, "row 1: work_area_lux is 'inf'"),
        ("outdoor", "dim", "row 1: outdoor is 'dim'"),
        ("occupied", 2, "row 1: occupied is '2'"),
        ("leave", "lunch", "row 1: leave is 'lunch'"),
        ("leave", "short", "row 1: leave is 'short'. Write none where occupied"),
    ],
)
def test_a_bad_context_is_named(network, column, value, message):
    frame = CONTEXTS.head(3).astype(object)
    frame.loc[1, column] = value
    with pytest.raises(ContextError, match=message):
        network.predict(frame)


def test_a_missing_column_is_named(network):
    with pytest.raises(ContextError, match="column leave is missing"):
        network.predict(CONTEXTS.drop(columns="leave"))


def test_a_network_of_a_newer_format_is_refused(network, monkeypatch):
    stored = network.to_bytes()
    monkeypatch.setattr(predictor, "FORMAT", predictor.FORMAT - 1)
    with pytest.raises(ValueError, match="newer release"):
        Network.from_bytes(stored)
