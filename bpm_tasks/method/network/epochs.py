"""The paper's training loop (its Fig. 10), compiled, with checkpoints.

The paper's inequality is missing from our copy. We read it as: train on the synthetic IVE rows in
an epoch when MAE_SI / MAE_EX > (1 − α) / α, else on the existing BPM's rows. The batch size is
missing too: an epoch here is one step on `batch_size` rows, which the preset sets to all of them.
"""

import io
import json
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, NamedTuple, Protocol

import numpy as np

from bpm_tasks.method.network.ann import Weights, build_ann
from bpm_tasks.method.network.backend import tf
from bpm_tasks.method.network.convergence import ROUND_STEPS, Convergence
from bpm_tasks.method.network.descent import Descent
from bpm_tasks.method.network.preprocessing import Dataset, Datasets
from bpm_tasks.method.settings import MethodSettings

Progress = Callable[[str, float], None]

CHECKPOINT_EVERY_S = 20.0
_ROUNDS_TIMED = 25
# Convergence is judged over enough epochs for Adam to move each weight this far.
_TRAVEL_BETWEEN_CHECKS = 0.02


class Checkpoint(Protocol):
    """Where a long training keeps its state, so that it can resume after a kill."""

    def load(self) -> bytes | None: ...
    def save(self, state: bytes) -> None: ...


@dataclass(frozen=True)
class Phase:
    """A stretch of training. It starts from the first weights, or from an earlier phase's."""

    data: Datasets
    alpha: float
    epochs: int
    after: int | None = None


class Fitted(NamedTuple):
    weights: Weights
    stop_reason: str
    steps: int


class Epochs:
    def __init__(self, first_weights: Weights, settings: MethodSettings, label: str) -> None:
        self._first_weights, self._settings, self._label = first_weights, settings, label
        self._model = build_ann(first_weights)
        self._descent = Descent(self._model, settings.penalty)
        self._loop = tf.function(self._greedy_epochs, autograph=False, reduce_retracing=True)

    def fit(
        self,
        phases: Sequence[Phase],
        progress: Progress | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> list[Fitted]:
        """Run the phases in turn. A resumed run gives the same numbers as an unbroken one."""
        fitted, resumed = self._restore(checkpoint.load() if checkpoint else None, phases)
        saved_at, paces_s = time.monotonic(), deque[float](maxlen=_ROUNDS_TIMED)
        for number, phase in list(enumerate(phases))[len(fitted) :]:
            start = self._first_weights if phase.after is None else fitted[phase.after].weights
            convergence, before = resumed or self._begin(phase, start)
            resumed = None
            while not convergence.stop_reason:
                began = time.monotonic()
                epochs = self._round(number, phase, convergence)
                paces_s.append((time.monotonic() - began) / epochs)
                # The first round also compiles the loop, which takes far longer.
                epoch_s = median(paces_s) if len(paces_s) > 2 else 0
                before = self._judge(phase, convergence, epochs, before)
                if progress:
                    left = sum(later.epochs for later in phases[number:]) - convergence.steps
                    done = 1 - left / sum(each.epochs for each in phases)
                    progress(self._label + self._time_left(left * epoch_s), done)
                if checkpoint and time.monotonic() - saved_at >= CHECKPOINT_EVERY_S:
                    checkpoint.save(self._state(fitted, convergence, before))
                    saved_at = time.monotonic()
            weights = self._model.get_weights()
            fitted.append(Fitted(weights, convergence.stop_reason, convergence.steps))
        return fitted

    def _begin(self, phase: Phase, weights: Weights) -> tuple[Convergence, Any]:
        self._model.set_weights(weights)
        self._descent.forget()
        return Convergence(self._settings, phase.epochs), self._watched(phase)

    def _watched(self, phase: Phase) -> Any:
        return self._descent.predict(phase.data.ive_test.inputs[: self._settings.check_rows])

    def _judge(self, phase: Phase, convergence: Convergence, epochs: int, before: Any) -> Any:
        """Converged means that the predictions have stopped moving. Returns the latest of them."""
        rounds = max(1, round(_TRAVEL_BETWEEN_CHECKS / self._settings.learning_rate / ROUND_STEPS))
        if (convergence.steps + epochs) % (rounds * ROUND_STEPS):
            convergence.count(epochs)
            return before
        now = self._watched(phase)
        convergence.record(epochs, float(np.abs(now - before).mean()), "the change in predictions")
        return now

    def _round(self, number: int, phase: Phase, convergence: Convergence) -> int:
        settings, data = self._settings, phase.data
        epochs = min(ROUND_STEPS, phase.epochs - convergence.steps)
        rng = np.random.default_rng([settings.seed, 2, number, convergence.steps])

        def batches(dataset: Dataset) -> tuple[Any, Any]:
            count = len(dataset.chances)
            if settings.batch_size >= count:
                return dataset.tensors(np.tile(np.arange(count), (epochs, 1)))
            return dataset.tensors(rng.integers(count, size=(epochs, settings.batch_size)))

        self._descent.set_rate(convergence.learning_rate)
        tests = [
            test.tensors(slice(settings.check_rows)) for test in (data.existing_test, data.ive_test)
        ]
        self._loop(
            batches(data.existing_train),
            batches(data.ive_train),
            *tests,
            np.array([phase.alpha], np.float32),
        )
        return epochs

    def _greedy_epochs(
        self, existing: Any, ive: Any, existing_test: Any, ive_test: Any, alphas: Any
    ) -> None:
        alpha = alphas[0]

        def mae(test: Any) -> Any:
            return tf.reduce_mean(tf.abs(self._model(test[0])[:, 0] - test[1]))

        def epoch(at: Any) -> tuple[Any]:
            on_ive = tf.cond(
                (alpha > 0) & (alpha < 1),
                lambda: alpha * mae(ive_test) > (1 - alpha) * mae(existing_test),
                lambda: alpha > 0,
            )
            self._descent.step(
                *tf.cond(
                    on_ive,
                    lambda: (ive[0][at], ive[1][at]),
                    lambda: (existing[0][at], existing[1][at]),
                )
            )
            return (at + 1,)

        tf.while_loop(lambda at: at < tf.shape(ive[0])[0], epoch, (0,), parallel_iterations=1)

    def _time_left(self, seconds: float) -> str:
        """Only of a training that runs all its epochs. One that converges ends far sooner."""
        if self._settings.stop_at_convergence or seconds < 120:
            return ""
        amount = f"{seconds / 3600:.0f} hours" if seconds > 7200 else f"{seconds / 60:.0f} minutes"
        return f", about {amount} left"

    def _state(self, fitted: list[Fitted], convergence: Convergence, before: Any) -> bytes:
        notes = {"fitted": [each[1:] for each in fitted], "convergence": convergence.state}
        arrays = [array for each in fitted for array in each.weights]
        arrays += [variable.numpy() for variable in self._descent.variables]
        buffer = io.BytesIO()
        np.savez(buffer, *arrays, before=before, notes=json.dumps(notes))
        return buffer.getvalue()

    def _restore(
        self, state: bytes | None, phases: Sequence[Phase]
    ) -> tuple[list[Fitted], tuple[Convergence, Any] | None]:
        if state is None:
            return [], None
        with np.load(io.BytesIO(state), allow_pickle=False) as saved:
            arrays = iter([saved[name] for name in saved.files if name.startswith("arr_")])
            notes, before = json.loads(str(saved["notes"])), saved["before"]
        fitted = [
            Fitted([next(arrays) for _ in self._first_weights], *facts) for facts in notes["fitted"]
        ]
        for variable, array in zip(self._descent.variables, arrays, strict=True):
            variable.assign(array)
        convergence = Convergence(self._settings, phases[len(fitted)].epochs)
        convergence.state = notes["convergence"]
        return fitted, (convergence, before)
