import functools
import subprocess
import sys

import numpy as np
import pytest

from bpm_tasks.method.backend import keras
from bpm_tasks.method.existing import gunay, hunt
from bpm_tasks.method.keras_file import save_keras
from bpm_tasks.method.mixture import train
from bpm_tasks.method.predictor import Contexts
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.synthesis import synthesize
from tests.method.participants import EXPERIMENTS, grid, observed_curves

every_training = pytest.mark.parametrize(
    ("name", "seed"), [(name, seed) for name in EXPERIMENTS for seed in range(3)]
)


def run(name, progress=None, **settings):
    settings = MethodSettings(**settings)
    return train(synthesize(EXPERIMENTS[name](), settings), settings, progress)


trained = functools.cache(run)


def errors(name, seed, lux):
    """Prediction less the known answer, by ratio, context and illuminance."""
    contexts = grid(lux)
    ive, existing = observed_curves(EXPERIMENTS[name](), lux), hunt(contexts["work_area_lux"])
    differences = [
        bpm.network.predict(contexts) - (bpm.alpha * ive + (1 - bpm.alpha) * existing)
        for bpm in trained(name, seed=seed).updated
    ]
    return np.reshape(differences, (11, -1, len(lux)))


@every_training
def test_each_ratio_converges_to_its_balance(name, seed):
    updated = trained(name, seed=seed).updated
    assert [bpm.balance for bpm in updated] == pytest.approx(np.linspace(0, 1, 11), abs=0.03)
    assert all(bpm.stop_reason.startswith("converged") for bpm in updated)


@every_training
@pytest.mark.parametrize("spacing", [np.geomspace, np.linspace])
def test_predictions_are_near_the_known_answer(name, seed, spacing):
    assert np.abs(errors(name, seed, spacing(1, 5000, 200))).mean(axis=(1, 2)).max() < 0.02


@every_training
@pytest.mark.parametrize("level", [200, 500, 700])
def test_no_curve_has_a_spike_at_a_tested_level(name, seed, level):
    below, at, above = errors(name, seed, [0.85 * level, level, 1.15 * level]).T
    assert np.abs(at - (below + above) / 2).max() < 0.1


def test_predictions_hold_in_darkness_and_sunlight():
    assert np.abs(errors("paper", 0, [0, 20_000, 100_000])).max() < 0.05


def test_the_same_seed_gives_the_same_numbers_and_progress_runs_to_one():
    shares = []
    again = run("paper", lambda what, share: shares.append(share), seed=0)
    first, other = trained("paper", seed=0), trained("paper", seed=1)
    assert [bpm.network.to_bytes() for bpm in again.updated] == [
        bpm.network.to_bytes() for bpm in first.updated
    ]
    assert again.digests == first.digests != other.digests
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_another_existing_bpm_is_the_one_mixed():
    (bpm,) = run("paper", existing_bpm="gunay", ratios=[0]).updated
    contexts = grid([10, 200, 500])
    assert bpm.network.predict(contexts) == pytest.approx(
        gunay(contexts["work_area_lux"]), abs=0.03
    )


def test_running_out_of_steps_is_not_called_convergence():
    bpm = run("paper", max_steps=30).updated[0]
    assert bpm.steps == 30
    assert bpm.stop_reason.startswith("reached max_steps")


def test_the_keras_file_is_the_same_network(tmp_path):
    network = trained("paper", seed=0).updated[7].network
    save_keras(network, tmp_path / "bpm.keras")
    model = keras.saving.load_model(tmp_path / "bpm.keras")
    assert [layer.units for layer in model.layers if hasattr(layer, "units")] == [300, 300, 1]
    contexts = grid(np.geomspace(0.1, 100_000))
    inputs = network.encoding.encode(Contexts.from_frame(contexts))
    np.testing.assert_allclose(model(inputs)[:, 0], network.predict(contexts), atol=1e-5)


def test_a_fresh_process_trains_in_silence(tmp_path):
    script = """
import sys
from importlib.resources import files
from pathlib import Path
from bpm_tasks.experiment.reader import read_experiment
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.synthesis import synthesize

settings = MethodSettings(max_steps=10)
experiment = read_experiment((files("bpm_tasks") / "data/paper_experiment.csv").read_bytes())
synthetic = synthesize(experiment, settings)
assert "tensorflow" not in sys.modules

from bpm_tasks.method.keras_file import save_keras
from bpm_tasks.method.mixture import train

for bpm in train(synthetic, settings).updated[:1]:
    save_keras(bpm.network, Path(sys.argv[1]))
"""
    command = [sys.executable, "-c", script, tmp_path / "bpm.keras"]
    done = subprocess.run(command, capture_output=True, text=True, env={"HOME": str(tmp_path)})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
