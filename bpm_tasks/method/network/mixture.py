"""Combines the existing BPM dataset and the synthetic IVE dataset into updated BPMs."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.network.ann import forward, initial_weights
from bpm_tasks.method.network.epochs import Checkpoint, Epochs, Fitted, Phase, Progress
from bpm_tasks.method.network.joint import train_jointly
from bpm_tasks.method.network.learning_curve import learning_curve
from bpm_tasks.method.network.preprocessing import Dataset, Datasets, prepare
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.settings import MethodSettings


@dataclass(frozen=True)
class UpdatedBpm:
    """One ratio's network, with its errors on the testing datasets (equations 4 and 5)."""

    alpha: float
    network: Network
    balance: float
    mae_existing: float
    mae_ive: float
    stop_reason: str
    steps: int


@dataclass(frozen=True)
class Training:
    """The updated BPMs by ascending α, and the digests of the two datasets behind them."""

    updated: tuple[UpdatedBpm, ...]
    digests: dict[str, str]


def train(
    synthetic: SyntheticIve,
    settings: MethodSettings,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> Training:
    """Train every ratio. `progress` gets a description and the estimated share that is done."""
    rng = np.random.default_rng([settings.seed, 1])
    data = prepare(synthetic, settings, rng)
    if settings.rows_at_knee:
        data = data.training_on(learning_curve(synthetic, settings, progress).knee)
    if settings.trainer == "joint":
        fitted = train_jointly(data, settings, rng, progress)
    else:
        # The paper's step 1, on the existing BPM alone, then its step 2 from there for each ratio.
        phases = [Phase(data, 0, settings.initial_epochs)]
        phases += [Phase(data, alpha, settings.epochs, after=0) for alpha in settings.ratios]
        weights = initial_weights(
            data.existing_train.inputs, data.encoding.factors, settings.hidden_units, rng
        )
        trainer = Epochs(weights, settings, "Training the updated BPMs")
        fitted = trainer.fit(phases, progress, checkpoint)[1:]
    updated = [_updated(data, *each) for each in zip(settings.ratios, fitted, strict=True)]
    return Training(tuple(updated), data.digests)


def balance(mae_existing: float, mae_ive: float) -> float:
    """MAE_EX / (MAE_EX + MAE_SI), which the paper's greedy rule drives to α."""
    total = mae_existing + mae_ive
    return mae_existing / total if total else 0.5


def _updated(data: Datasets, alpha: float, fitted: Fitted) -> UpdatedBpm:
    network = Network(tuple(fitted.weights), data.encoding)
    existing, ive = data.existing_test, data.ive_test
    of_existing = forward(fitted.weights, existing.inputs)
    is_shared = np.array_equal(existing.inputs, ive.inputs)  # As it is by default.
    of_ive = of_existing if is_shared else forward(fitted.weights, ive.inputs)
    errors = _mae(of_existing, existing), _mae(of_ive, ive)
    return UpdatedBpm(alpha, network, balance(*errors), *errors, fitted.stop_reason, fitted.steps)


def _mae(predicted: Floats, test: Dataset) -> float:
    return float(np.abs(predicted - test.chances).mean())
