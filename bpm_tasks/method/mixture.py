"""Combines the existing BPM dataset and the synthetic IVE dataset into updated BPMs.

The paper trains a network for each mixture ratio α, alternating between the datasets. Here one
network takes α as a further input and learns all ratios at once. Folding an α into its first
layer's bias leaves the paper's ordinary network for that ratio.

A row that comes from the IVE with chance α has, on average, the cross-entropy of the label
α × IVE + (1 − α) × existing BPM. The datasets share their contexts, so we train on that label:
the optimum is the same, without the noise of the draw.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bpm_tasks.method.ann import Weights, build_ann, initial_weights
from bpm_tasks.method.convergence import ROUND_STEPS, Convergence
from bpm_tasks.method.descent import Descent
from bpm_tasks.method.predictor import FEATURES, Codes, Floats, Network
from bpm_tasks.method.preprocessing import Dataset, Datasets, prepare
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.synthesis import SyntheticIve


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
    progress: Callable[[str, float], None] | None = None,
) -> Training:
    """Train every ratio. `progress` gets a description and the estimated share that is done."""
    rng = np.random.default_rng([settings.seed, 1])
    data = prepare(synthetic, settings, rng)
    ratios = np.array(settings.ratios)

    def draw(*shape: int) -> Dataset:
        rows = rng.integers(len(data.ive_train.inputs), size=shape)
        return _mix(data.existing_train, data.ive_train, rows, rng.choice(ratios, shape))

    model = build_ann(
        initial_weights(draw(1000).inputs, settings.hidden_units, rng), settings.penalty
    )
    descent = Descent(model)
    # Each testing row checks one ratio, and each ratio has at least 300 rows.
    rows = np.arange(max(len(data.ive_test.inputs), 300 * len(ratios)))
    ratio_at = rows % len(ratios)
    check = _mix(
        data.existing_test, data.ive_test, rows % len(data.ive_test.inputs), ratios[ratio_at]
    )

    convergence = Convergence(settings)
    while not convergence.stop_reason:
        steps = min(ROUND_STEPS, settings.max_steps - convergence.steps)
        batches = draw(steps, settings.batch_size)
        descent.run(batches.inputs, batches.chances, convergence.learning_rate)
        errors = np.abs(descent.predict(check.inputs) - check.chances)
        convergence.record(steps, (np.bincount(ratio_at, errors) / np.bincount(ratio_at)).max())
        if progress:
            progress("Training the updated BPMs", convergence.share_done)

    weights = model.get_weights()
    updated = []
    for alpha in settings.ratios:
        mae_existing, mae_ive = _errors(descent, data, alpha)
        updated.append(
            UpdatedBpm(
                alpha=alpha,
                network=Network(tuple(_fold(weights, alpha)), data.encoding),
                balance=balance(mae_existing, mae_ive),
                mae_existing=mae_existing,
                mae_ive=mae_ive,
                stop_reason=convergence.stop_reason,
                steps=convergence.steps,
            )
        )
    return Training(tuple(updated), data.digests)


def balance(mae_existing: float, mae_ive: float) -> float:
    """MAE_EX / (MAE_EX + MAE_SI), which the paper's greedy rule drives to α."""
    total = mae_existing + mae_ive
    return mae_existing / total if total else 0.5


def _errors(descent: Descent, data: Datasets, alpha: float) -> tuple[float, float]:
    """MAE_EX and MAE_SI."""
    inputs = data.ive_test.inputs
    predicted = descent.predict(_with_ratio(inputs, np.full(len(inputs), alpha)))
    return (
        float(np.abs(predicted - data.existing_test.chances).mean()),
        float(np.abs(predicted - data.ive_test.chances).mean()),
    )


def _mix(existing: Dataset, ive: Dataset, rows: Codes, alphas: Floats) -> Dataset:
    chances = alphas * ive.chances[rows] + (1 - alphas) * existing.chances[rows]
    return Dataset(_with_ratio(ive.inputs[rows], alphas), chances)


def _with_ratio(inputs: Floats, alphas: Floats) -> Floats:
    return np.concatenate([inputs, _ratio_inputs(alphas)], axis=-1)


def _ratio_inputs(alphas: Floats) -> Floats:
    """ln α and ln(1 − α), centred and kept finite.

    Where one dataset says 0 and the other 1, the logit to learn is their difference.
    """
    return np.log(np.stack([alphas, 1 - alphas], axis=-1) + 0.002) + 1


def _fold(weights: Weights, alpha: float) -> Weights:
    kernel, bias, *rest = weights
    folded = bias + _ratio_inputs(np.array(alpha)) @ kernel[len(FEATURES) :]
    return [kernel[: len(FEATURES)], folded.astype(np.float32), *rest]
