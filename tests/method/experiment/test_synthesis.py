import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.paper_chances import counted_table
from bpm_tasks.method.experiment.synthesis import SyntheticIve, synthesize
from bpm_tasks.method.factors import PAPER_FACTORS
from bpm_tasks.method.network.preprocessing import prepare
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import (
    EXPERIMENTS,
    as_experiment,
    frequencies,
    grid,
    likes_daylight,
    paper,
    simulate,
)

DEFAULTS = MethodSettings()
LUX = [0, 46, 200, 350, 500, 700, 100_000]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_hmms_transitions_are_each_contexts_observed_frequency(name):
    experiment = EXPERIMENTS[name]()
    tested, counted = synthesize(experiment, DEFAULTS).tested, frequencies(experiment)
    np.testing.assert_allclose(tested.chances, counted["light_on"], atol=1e-6)
    np.testing.assert_array_equal(tested.trials, counted["trials"])


def counted(table, contexts):
    """The table that the paper's rows would get from these frequencies."""
    experiment = as_experiment(table, factors=PAPER_FACTORS)
    seen = frequencies(experiment)
    filled = counted_table(Contexts.from_frame(seen, PAPER_FACTORS), seen["light_on"].to_numpy())
    return filled.at(Contexts.from_frame(contexts, PAPER_FACTORS))


def test_the_papers_chance_runs_between_levels_and_holds_beyond():
    table = simulate(lambda event, leave, outdoor, lux: lux == 500)
    assert counted(table, grid(LUX)[: len(LUX)]).tolist() == [0, 0, 0, 0.5, 1, 0, 0]


def test_initial_rows_are_not_labels():
    departures = grid(LUX).query("not occupied and leave == 'none'")
    assert (synthesize(paper(), DEFAULTS).chance(departures) < 0.02).all()


def test_the_papers_untested_pairs_follow_the_work_area():
    table = simulate(lambda event, leave, outdoor, lux: lux == 200)
    untested = pd.DataFrame([(1, "none", "bright", 200), (1, "none", "dark", 700)])
    assert counted(table, untested.set_axis(PAPER_FACTORS.columns, axis=1)).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("untested", "tested", "chance"),
    [("short", "long", 1), ("long", "short", 0)],
    ids=["short is like long", "long is like a departure"],
)
def test_the_papers_untested_leave_is_like_the_nearest_tested_exit(untested, tested, chance):
    table = simulate(lambda event, leave, outdoor, lux: event != "departure")
    table = table.replace({"leave": {untested: tested}})
    assert (counted(table, grid(LUX).query("leave == @untested")) == chance).all()


def test_measured_illuminances_are_pooled_into_levels():
    table = simulate(likes_daylight)
    lux = table["work_area"].map({"dark": 200, "normal": 500, "bright": 700})
    measured = table.assign(work_area=lux + np.random.default_rng(0).uniform(-5, 5, len(lux)))
    chances = synthesize(as_experiment(measured), DEFAULTS).chance(grid(LUX))
    exact = synthesize(as_experiment(table), DEFAULTS).chance(grid(LUX))
    np.testing.assert_allclose(chances, exact, atol=0.01)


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
