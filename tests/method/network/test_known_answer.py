"""A ratio's right answer is known: α × IVE + (1 − α) × existing BPM."""

import functools
import itertools

import numpy as np
import pytest

from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.participants import disagreement
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.network import mixture
from bpm_tasks.method.network.backend import keras
from bpm_tasks.method.network.keras_file import save_keras
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.settings import MethodSettings
from tests.method import participants
from tests.method.participants import EXPERIMENTS, as_experiment, grid, known_answer, simulate

LUX = np.geomspace(1, 5000, 120)


def trained(experiment, **settings):
    settings = MethodSettings(**settings)
    return mixture.train(synthesize(experiment, settings), settings).updated


@functools.cache
def by_default(name, seed):
    settings = MethodSettings(seed=seed)
    return mixture.train(synthesize(EXPERIMENTS[name](), settings), settings)


@pytest.fixture
def default():
    return by_default("paper", 0).updated


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param(*case, marks=() if case == ("paper", 0) else pytest.mark.slow)
        for case in itertools.product(EXPERIMENTS, range(3))
    ],
)
def test_each_ratio_is_its_mixture(name, seed):
    experiment = EXPERIMENTS[name]()

    synthetic = synthesize(experiment, MethodSettings(seed=seed))

    def known(alpha, lux):
        return known_answer(synthetic, alpha, grid(lux))

    around_levels = np.outer([200, 500, 700], [0.85, 1, 1.15]).ravel()
    for updated in by_default(name, seed).updated:
        assert updated.stop_reason.startswith("converged")
        assert updated.balance == pytest.approx(updated.alpha, abs=0.03)
        assert np.abs(updated.network.predict(grid(LUX)) - known(updated.alpha, LUX)).mean() < 0.02
        # A spike: at a tested level the curve stands out from both sides more than it should.
        found, right = (
            curve.reshape(-1, 3)
            for curve in (
                updated.network.predict(grid(around_levels)),
                known(updated.alpha, around_levels),
            )
        )
        assert (standing_out(found) - standing_out(right)).max() < 0.05


def standing_out(triples):
    sides, middle = triples[:, ::2], triples[:, 1]
    return np.maximum.reduce([middle - sides.max(axis=1), sides.min(axis=1) - middle, 0 * middle])


@pytest.mark.slow
def test_the_greedy_trainer_agrees_with_the_default(default):
    ratios = (0, 0.2, 0.5, 0.8, 1)
    for greedy in trained(
        participants.paper(), trainer="greedy", learning_rate=1e-3, ratios=ratios
    ):
        joint = default[round(10 * greedy.alpha)].network.predict(grid(LUX))
        assert np.abs(greedy.network.predict(grid(LUX)) - joint).mean() < 0.05
        assert greedy.stop_reason.startswith("converged")


def test_participants_weigh_the_same_however_long_they_sat():
    always, never = simulate(lambda *_: 1, name="A", repeats=4), simulate(lambda *_: 0, name="B")
    experiment = as_experiment(always, never)
    arrivals = grid([500]).query("occupied and not light_before")
    assert synthesize(experiment, MethodSettings()).chance(arrivals) == pytest.approx(0.5, abs=0.1)
    assert disagreement(experiment)["spread"] == pytest.approx(0.5**0.5)


def test_the_keras_file_is_the_same_network(default, tmp_path):
    network = Network.from_bytes(default[7].network.to_bytes())
    save_keras(network, tmp_path / "network.keras")
    model = keras.saving.load_model(tmp_path / "network.keras")
    assert [layer.units for layer in model.layers if hasattr(layer, "units")] == [300, 300, 1]
    contexts = grid([0, *LUX, 1e5])
    inputs = network.encoding.encode(Contexts.from_frame(contexts, network.factors))
    assert np.asarray(model(inputs))[:, 0] == pytest.approx(network.predict(contexts), abs=1e-4)


def errors(name, seed, lux):
    """Prediction less the known answer, by ratio, context and illuminance."""
    contexts = grid(lux)
    synthetic = synthesize(EXPERIMENTS[name](), MethodSettings(seed=seed))
    differences = [
        bpm.network.predict(contexts) - known_answer(synthetic, bpm.alpha, contexts)
        for bpm in by_default(name, seed).updated
    ]
    return np.reshape(differences, (11, -1, len(lux)))


def test_predictions_are_near_the_known_answer_on_a_linear_scale_too():
    assert np.abs(errors("paper", 0, np.linspace(1, 5000, 200))).mean(axis=(1, 2)).max() < 0.02


def test_curves_keep_their_corners_at_the_tested_levels():
    for level in (200, 500, 700):
        below, at, above = errors("paper", 0, [0.85 * level, level, 1.15 * level]).T
        assert np.abs(at - (below + above) / 2).max() < 0.1


def test_predictions_hold_in_darkness_and_sunlight():
    assert np.abs(errors("paper", 0, [0, 20_000, 100_000])).max() < 0.05


@pytest.mark.slow
def test_the_same_seed_gives_the_same_numbers_and_progress_runs_to_one():
    shares = []
    again = mixture.train(
        synthesize(participants.paper(), MethodSettings()),
        MethodSettings(),
        lambda what, share: shares.append(share),
    )
    first, other = by_default("paper", 0), by_default("paper", 1)
    assert [bpm.network.to_bytes() for bpm in again.updated] == [
        bpm.network.to_bytes() for bpm in first.updated
    ]
    assert again.digests == first.digests != other.digests
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1
