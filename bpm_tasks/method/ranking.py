"""The paper's feature ranking (its Fig. 11): one network for each factor, ranked by R²."""

from dataclasses import dataclass, replace

import numpy as np

from bpm_tasks.method.ann import forward, initial_weights
from bpm_tasks.method.epochs import Checkpoint, Epochs, Phase, Progress
from bpm_tasks.method.predictor import FEATURES, Contexts
from bpm_tasks.method.preprocessing import Dataset, Datasets, prepare
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.synthesis import SyntheticIve

# Each factor, and how the names of its features begin.
FACTORS = {"occupied": "occupied", "leave": "leave", "outdoor": "outdoor", "work_area": "lux"}
CONFOUNDED = (
    "Outdoor and work-area light always went together in the experiment, so their effects cannot "
    "be told apart. The models give the effect to the work-area light."
)
# A ranking needs R² to two decimals, which comes long before a model's precision.
_TOLERANCE_FACTOR = 10


@dataclass(frozen=True)
class Ranking:
    r2: dict[str, float]  # The strongest factor first.
    note: str | None


def rank_features(
    synthetic: SyntheticIve,
    settings: MethodSettings,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> Ranking:
    """Ranks on the tested contexts alone: the spread rows would only echo our own assumptions."""
    sampled, rng = synthetic.sampled_part, np.random.default_rng([settings.seed, 3])
    data = prepare(sampled, settings, rng)
    phases = [Phase(_only(data, prefix), 1, settings.ranking_epochs) for prefix in FACTORS.values()]
    weights = initial_weights(data.ive_train.inputs, settings.hidden_units, rng)
    settings = settings.model_copy(update={"tolerance": _TOLERANCE_FACTOR * settings.tolerance})
    fitted = Epochs(weights, settings, "Ranking the factors").fit(phases, progress, checkpoint)
    r2 = {
        factor: _r2(forward(each.weights, phase.data.ive_test.inputs), phase.data.ive_test)
        for factor, phase, each in zip(FACTORS, phases, fitted, strict=True)
    }
    ranked = dict(sorted(r2.items(), key=lambda item: -item[1]))
    return Ranking(ranked, CONFOUNDED if _lights_went_together(sampled.contexts) else None)


def _only(data: Datasets, prefix: str) -> Datasets:
    """An input held at zero is as good as absent, so one compiled network serves every factor."""
    shown = np.char.startswith(FEATURES, prefix)
    train, test = (Dataset(d.inputs * shown, d.chances) for d in (data.ive_train, data.ive_test))
    return replace(data, ive_train=train, ive_test=test)


def _r2(predicted: np.typing.NDArray[np.float64], test: Dataset) -> float:
    if test.chances.var() < 1e-12:
        return 0.0
    return max(0.0, float(1 - ((predicted - test.chances) ** 2).mean() / test.chances.var()))


def _lights_went_together(contexts: Contexts) -> bool:
    """Whether the work-area light gave away the outdoor light, which did vary."""
    pairs = set(zip(contexts.lux, contexts.outdoor, strict=True))
    return len(pairs) == len(set(contexts.lux)) and len(set(contexts.outdoor)) > 1
