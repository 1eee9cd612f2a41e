import functools
import subprocess
import sys

import numpy as np
import pytest

from bpm_tasks.method.existing import gunay
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.network.mixture import train
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import EXPERIMENTS, existing_as_published, grid, known_answer


def run(name, progress=None, **settings):
    settings = MethodSettings(**settings)
    return train(synthesize(EXPERIMENTS[name](), settings), settings, progress)


trained = functools.cache(run)


def errors(name, seed, lux):
    """Prediction less the known answer, by ratio, context and illuminance."""
    contexts = grid(lux)
    synthetic = synthesize(EXPERIMENTS[name](), MethodSettings(seed=seed))
    differences = [
        bpm.network.predict(contexts) - known_answer(synthetic, bpm.alpha, contexts)
        for bpm in trained(name, seed=seed).updated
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
        existing_as_published(contexts, gunay), abs=0.03
    )


def test_running_out_of_steps_is_not_called_convergence():
    bpm = run("paper", max_steps=30).updated[0]
    assert bpm.steps == 30
    assert bpm.stop_reason == "ran all 30 steps"


def test_a_fresh_process_trains_in_silence(tmp_path):
    script = """
import sys
from importlib.resources import files
from pathlib import Path
from bpm_tasks.method.experiment.reader import read_experiment
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.experiment.synthesis import synthesize

settings = MethodSettings(max_steps=10)
experiment = read_experiment((files("bpm_tasks") / "data/paper_experiment.csv").read_bytes())
synthetic = synthesize(experiment, settings)
assert "tensorflow" not in sys.modules

from bpm_tasks.method.network.keras_file import save_keras
from bpm_tasks.method.network.mixture import train

for bpm in train(synthetic, settings).updated[:1]:
    save_keras(bpm.network, Path(sys.argv[1]))
"""
    command = [sys.executable, "-c", script, tmp_path / "bpm.keras"]
    done = subprocess.run(command, capture_output=True, text=True, env={"HOME": str(tmp_path)})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
