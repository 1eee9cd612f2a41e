"""The default trainer: all ratios in one network.

The paper trains a network for each mixture ratio α, alternating between the datasets. Here one
network takes α as a further input and learns all ratios at once. Folding an α into its first
layer's bias leaves the paper's ordinary network for that ratio.

A row that comes from the IVE with chance α has, on average, the cross-entropy of the label
α × IVE + (1 − α) × existing BPM. The datasets share their contexts, so we train on that label:
the optimum is the same, without the noise of the draw.
"""

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks.method.network.ann import Weights, build_ann, initial_weights
from bpm_tasks.method.network.convergence import Convergence
from bpm_tasks.method.network.descent import Descent
from bpm_tasks.method.network.epochs import Fitted, Progress
from bpm_tasks.method.network.preprocessing import Dataset, Datasets
from bpm_tasks.method.settings import MethodSettings

# Shorter rounds cut the rate before the corners are learnt.
ROUND_STEPS = 200
SETTLING_RATE_SHARES = (0.3, 0.1)


def train_jointly(
    data: Datasets, settings: MethodSettings, rng: np.random.Generator, progress: Progress | None
) -> list[Fitted]:
    """The network of each of the settings' ratios."""
    ratios = np.array(settings.ratios)

    def draw(*shape: int) -> Dataset:
        rows = rng.integers(len(data.ive_train.inputs), size=shape)
        return _mix(data.existing_train, data.ive_train, rows, rng.choice(ratios, shape))

    model = build_ann(
        initial_weights(draw(1000).inputs, data.encoding.factors, settings.hidden_units, rng)
    )
    descent = Descent(model, settings.penalty)
    # Each testing row checks one ratio, and each ratio has at least 300 rows.
    rows = np.arange(max(len(data.ive_test.inputs), 300 * len(ratios)))
    ratio_at = rows % len(ratios)
    check = _mix(
        data.existing_test, data.ive_test, rows % len(data.ive_test.inputs), ratios[ratio_at]
    )

    convergence = Convergence(settings, settings.max_steps)
    while not convergence.stop_reason:
        steps = min(ROUND_STEPS, settings.max_steps - convergence.steps)
        batches = draw(steps, settings.batch_size)
        descent.run(batches.inputs, batches.chances, convergence.learning_rate)
        errors = np.abs(descent.predict(check.inputs) - check.chances)
        convergence.record(steps, (np.bincount(ratio_at, errors) / np.bincount(ratio_at)).max())
        if progress:
            progress("Training the updated BPMs", convergence.share_done)

    if convergence.stop_reason.startswith("converged"):
        # The mean error is small by now, but a high rate leaves a few contexts jittering.
        for share in SETTLING_RATE_SHARES:
            batches = draw(ROUND_STEPS, settings.batch_size)
            descent.run(batches.inputs, batches.chances, share * convergence.learning_rate)
            convergence.steps += ROUND_STEPS

    weights = model.get_weights()
    return [
        Fitted(_fold(weights, alpha), convergence.stop_reason, convergence.steps)
        for alpha in settings.ratios
    ]


def _mix(existing: Dataset, ive: Dataset, rows: Codes, alphas: Floats) -> Dataset:
    chances = alphas * ive.chances[rows] + (1 - alphas) * existing.chances[rows]
    return Dataset(_with_ratio(ive.inputs[rows], alphas), chances)


def _with_ratio(inputs: Floats, alphas: Floats) -> Floats:
    return np.concatenate([inputs, _ratio_inputs(alphas)], axis=-1)


def _ratio_inputs(alphas: Floats) -> Floats:
    """ln α and ln(1 − α), centred and kept finite.

    Where one dataset says 0 and the other 1, the logit to learn is their difference.
    """
    return np.asarray(np.log(np.stack([alphas, 1 - alphas], axis=-1) + 0.002) + 1)


def _fold(weights: Weights, alpha: float) -> Weights:
    kernel, bias, *rest = weights
    ratio_inputs = _ratio_inputs(np.array(alpha))
    of_context, of_ratio = np.split(kernel, [-len(ratio_inputs)])
    return [of_context, (bias + ratio_inputs @ of_ratio).astype(np.float32), *rest]
