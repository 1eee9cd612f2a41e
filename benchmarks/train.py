"""All 11 ratios of the paper's experiment. Imports are not timed, on either side."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPRegressor

from benchmarks.timing import COMPARISON, Rows, faster, seconds
from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.synthesis import synthesize
from bpm_tasks.method.factors import PAPER_FACTORS
from bpm_tasks.method.network import mixture
from bpm_tasks.method.network.preprocessing import prepare
from bpm_tasks.method.settings import MethodSettings
from tests.method.participants import grid, known_answer, paper

LUX = np.geomspace(1, 5000, 120)
SEEDS = (11, 12, 13)


def measure(_: Path) -> Rows:
    ours_s, ours_error, peer_s, peer_error = np.median([_trial(seed) for seed in SEEDS], axis=0)
    yield from COMPARISON
    yield faster("Train 11 ratios, against MLPRegressor", ours_s, peer_s, 10)
    yield (
        "The worst ratio's distance from the known answer",
        f"{ours_error:.4f}",
        f"{peer_error:.4f}",
        "",
        f"no further: {'met' if ours_error <= peer_error else 'MISSED'}",
    )
    preset = MethodSettings(preset="paper")
    whole_s = preset.initial_epochs * _epoch_s(0) + preset.epochs * sum(map(_epoch_s, (0, 1)))
    whole_s += preset.epochs * (len(preset.ratios) - 2) * _epoch_s(0.5)
    yield faster("The same, against the paper's loop, extrapolated", ours_s, whole_s, 1000)


def _trial(seed: int) -> tuple[float, float, float, float]:
    settings, contexts = MethodSettings(seed=seed), grid(LUX)
    synthetic, ours, theirs = synthesize(paper(), settings), [], []

    def peer() -> None:
        """The same rows, mixed labels and layers, in single precision, stopped early."""
        data = prepare(synthetic, settings, np.random.default_rng(seed))
        asked = data.encoding.encode(Contexts.from_frame(contexts, synthetic.factors)).astype(
            np.float32
        )
        for alpha in settings.ratios:
            labels = alpha * data.ive_train.chances + (1 - alpha) * data.existing_train.chances
            model = MLPRegressor(
                hidden_layer_sizes=(300, 300),
                early_stopping=True,
                n_iter_no_change=5,
                random_state=seed,
            )
            model.fit(data.ive_train.inputs.astype(np.float32), labels.astype(np.float32))
            theirs.append(model.predict(asked).clip(0, 1))

    ours_s = seconds(lambda: ours.extend(mixture.train(synthetic, settings).updated))
    peer_s = seconds(peer)

    def worst(predicted: Callable[[int], Floats]) -> float:
        known = (known_answer(synthetic, alpha, contexts) for alpha in settings.ratios)
        return max(np.abs(predicted(n) - answer).mean() for n, answer in enumerate(known))

    return (
        ours_s,
        worst(lambda n: ours[n].network.predict(contexts)),
        peer_s,
        worst(theirs.__getitem__),
    )


def _epoch_s(alpha: float) -> float:
    """The difference between a stretch of 500 epochs and one of 100, which leaves out compiling."""

    def stretch_s(epochs: int) -> float:
        settings = MethodSettings(preset="paper", ratios=(alpha,), initial_epochs=1, epochs=epochs)
        synthetic = synthesize(paper(PAPER_FACTORS), settings)
        return seconds(lambda: mixture.train(synthetic, settings))

    return (stretch_s(500) - stretch_s(100)) / 400
