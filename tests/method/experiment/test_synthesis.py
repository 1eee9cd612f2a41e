import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.method.experiment.synthesis import SyntheticIve, synthesize
from bpm_tasks.method.network.preprocessing import prepare
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import (
    CONTEXT,
    EXPERIMENTS,
    as_experiment,
    frequencies,
    grid,
    likes_daylight,
    observed_curves,
    paper,
    simulate,
)

DEFAULTS = MethodSettings()
LUX = [0, 46, 200, 350, 500, 700, 100_000]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_rows_carry_each_contexts_observed_frequency(name, seed):
    experiment = EXPERIMENTS[name]()
    rows = synthesize(experiment, MethodSettings(seed=seed)).rows
    both = frequencies(experiment).merge(rows, on=CONTEXT, how="left")
    np.testing.assert_allclose(both["p_light_on"], both["light_on"], atol=1e-6)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_chance_runs_between_levels_and_holds_beyond(name):
    experiment = EXPERIMENTS[name]()
    chances = synthesize(experiment, DEFAULTS).chance(grid(LUX))
    np.testing.assert_allclose(chances, observed_curves(experiment, LUX), atol=1e-6)


def test_initial_rows_are_not_labels():
    departures = grid(LUX).query("not occupied and leave == 'none'")
    assert (synthesize(paper(), DEFAULTS).chance(departures) == 0).all()


def test_untested_pairs_follow_the_work_area():
    experiment = as_experiment(simulate(lambda event, leave, outdoor, lux: lux == 200))
    untested = pd.DataFrame([(1, "none", "bright", 200), (1, "none", "dark", 700)], columns=CONTEXT)
    assert synthesize(experiment, DEFAULTS).chance(untested).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("untested", "tested", "chance"),
    [("short", "long", 1), ("long", "short", 0)],
    ids=["short is like long", "long is like a departure"],
)
def test_an_untested_leave_is_like_the_nearest_tested_exit(untested, tested, chance):
    table = simulate(lambda event, leave, outdoor, lux: event != "departure")
    synthetic = synthesize(as_experiment(table.replace({"leave": {untested: tested}})), DEFAULTS)
    assert (synthetic.chance(grid(LUX).query("leave == @untested")) == chance).all()


def test_measured_illuminances_are_pooled_into_levels():
    table = simulate(likes_daylight)
    lux = table["work_area"].map({"dark": 200, "normal": 500, "bright": 700})
    measured = table.assign(work_area=lux + np.random.default_rng(0).uniform(-5, 5, len(lux)))
    chances = synthesize(as_experiment(measured), DEFAULTS).chance(grid(LUX))
    np.testing.assert_allclose(chances, observed_curves(as_experiment(table), LUX), atol=0.01)


def test_the_seed_settles_the_digest_and_bytes_keep_it():
    first, again, other = (synthesize(paper(), MethodSettings(seed=seed)) for seed in (1, 1, 2))
    assert SyntheticIve.from_bytes(first.to_bytes()).digest == again.digest != other.digest


def test_preprocessing_normalises_splits_and_adds_noise():
    synthetic = synthesize(as_experiment(simulate(lambda *context: 0.5)), DEFAULTS)
    noisy, clean = (
        prepare(synthetic, MethodSettings(noise_share=share), np.random.default_rng(0))
        for share in (0.05, 0)
    )
    assert (len(noisy.ive_train.inputs), len(noisy.ive_test.inputs)) == (16_000, 4000)
    inputs = np.concatenate([noisy.ive_train.inputs, noisy.ive_test.inputs])
    np.testing.assert_allclose(inputs.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(inputs.std(axis=0), 1)
    assert (noisy.ive_train.chances != clean.ive_train.chances).mean() == pytest.approx(0.05, 0.1)
    assert (noisy.ive_test.chances == clean.ive_test.chances).all()


def test_reading_a_dataset_imports_no_heavy_library():
    script = (
        "import sys; from bpm_tasks.method.experiment.synthesis import SyntheticIve;"
        "ive = SyntheticIve.from_bytes(sys.stdin.buffer.read()); ive.chance(ive.rows);"
        "print([name for name in ('hmmlearn', 'sklearn', 'tensorflow') if name in sys.modules])"
    )
    data = synthesize(paper(), DEFAULTS).to_bytes()
    done = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
    assert done.stdout.strip() == b"[]", done.stderr
