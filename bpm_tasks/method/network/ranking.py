"""The paper's feature ranking (its Fig. 11): one network for each factor, ranked by R².

Only the paper's rows use it. The default is `experiment/ranking.py`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.experiment.tested import confounding_note
from bpm_tasks.method.factors import Factor
from bpm_tasks.method.network.ann import forward, initial_weights
from bpm_tasks.method.network.epochs import Checkpoint, Epochs, Phase, Progress
from bpm_tasks.method.network.preprocessing import Dataset, Datasets, prepare
from bpm_tasks.method.settings import MethodSettings

# A ranking needs R² to two decimals, which comes long before a model's precision.
_TOLERANCE_FACTOR = 10


def rank_features(
    synthetic: SyntheticIve,
    settings: MethodSettings,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> dict[str, Any]:
    """Ranks on the tested contexts alone: the spread rows would only echo our own assumptions."""
    sampled, rng = synthetic.sampled_part, np.random.default_rng([settings.seed, 3])
    data = prepare(sampled, settings, rng)
    phases = [Phase(_only(data, each), 1, settings.ranking_epochs) for each in synthetic.factors]
    weights = initial_weights(
        data.ive_train.inputs, data.encoding.factors, settings.hidden_units, rng
    )
    settings = settings.model_copy(update={"tolerance": _TOLERANCE_FACTOR * settings.tolerance})
    fitted = Epochs(weights, settings, "Ranking the factors").fit(phases, progress, checkpoint)
    r2 = {
        factor.name: _r2(forward(each.weights, phase.data.ive_test.inputs), phase.data.ive_test)
        for factor, phase, each in zip(synthetic.factors, phases, fitted, strict=True)
    }
    ranked = [{"factor": name, "r2": r2[name]} for name in sorted(r2, key=lambda name: -r2[name])]
    return {"factors": ranked, "note": confounding_note(sampled.contexts)}


def _only(data: Datasets, factor: Factor) -> Datasets:
    """An input held at zero is as good as absent, so one compiled network serves every factor."""
    shown = np.isin(data.encoding.factors.features, factor.features)
    train, test = (Dataset(d.inputs * shown, d.chances) for d in (data.ive_train, data.ive_test))
    return replace(data, ive_train=train, ive_test=test)


def _r2(predicted: Floats, test: Dataset) -> float:
    if test.chances.var() < 1e-12:
        return 0.0
    return max(0.0, float(1 - ((predicted - test.chances) ** 2).mean() / test.chances.var()))
