"""The paper's learning curve: the error after a fixed training, against the number of rows."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.network.ann import build_ann, initial_weights
from bpm_tasks.method.network.convergence import ROUND_STEPS
from bpm_tasks.method.network.descent import Descent
from bpm_tasks.method.network.epochs import Progress
from bpm_tasks.method.network.preprocessing import prepare
from bpm_tasks.method.settings import MethodSettings

POINTS = 9
FEWEST_ROWS = 25
# The paper says neither how long it trained for its curve, nor how it found the knee.
RATES = (4e-3, 4e-3, 2e-3, 2e-3, 1e-3, 5e-4, 2e-4, 1e-4)
BATCH_ROWS = 128
KNEE_SHARE_OF_GAIN = 0.98


@dataclass(frozen=True)
class LearningCurve:
    rows: list[int]
    mae: list[float]

    @property
    def knee(self) -> int:
        """The fewest rows that give nearly all that more rows can gain."""
        errors = np.array(self.mae)
        enough = errors[0] - KNEE_SHARE_OF_GAIN * (errors[0] - errors.min())
        return self.rows[int(np.argmax(errors <= enough))]


def learning_curve(
    synthetic: SyntheticIve, settings: MethodSettings, progress: Progress | None = None
) -> LearningCurve:
    """The error on the synthetic IVE testing rows, after training on more and more of the rest.

    It has rates of its own: at the paper's, a short training learns nothing from any rows.
    """
    rng = np.random.default_rng([settings.seed, 4])
    data = prepare(synthetic, settings, rng)
    most = len(data.ive_train.chances)
    rows = (
        np.unique(np.geomspace(min(FEWEST_ROWS, most), most, POINTS).round()).astype(int).tolist()
    )
    weights = initial_weights(
        data.ive_train.inputs, data.encoding.factors, settings.hidden_units, rng
    )
    model = build_ann(weights)
    descent, errors = Descent(model, settings.penalty), list[float]()
    for count in rows:
        if progress:
            progress("Drawing the learning curve", len(errors) / len(rows))
        model.set_weights(weights)
        descent.forget()
        for rate in RATES:
            batches = data.ive_train.rows(rng.integers(count, size=(ROUND_STEPS, BATCH_ROWS)))
            descent.run(batches.inputs, batches.chances, rate)
        missed = descent.predict(data.ive_test.inputs) - data.ive_test.chances
        errors.append(float(np.abs(missed).mean()))
    return LearningCurve(rows, errors)
