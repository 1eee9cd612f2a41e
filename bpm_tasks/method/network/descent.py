"""Gradient descent on the network, many steps to one call of a compiled loop."""

from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.network.backend import keras, tf


class Descent:
    """Minimises binary cross-entropy plus an elastic net, of `penalty` on each kernel.

    The paper names no optimiser; we assume Adam. Nothing random happens in TensorFlow, so the
    caller's seed alone settles the result.
    """

    def __init__(self, model: keras.Model, penalty: float) -> None:
        self._model, self._penalty = model, penalty
        # The loss is taken on the logit, where it keeps its gradient near 0 and 1.
        self._logit = keras.Model(model.input, model.get_layer("logit").output)
        self._optimizer = keras.optimizers.Adam(beta_2=0.99)
        self._optimizer.build(model.trainable_variables)
        self._loop = tf.function(self._steps, autograph=False)

    @property
    def variables(self) -> list[Any]:
        """The weights, and the optimiser's memory."""
        return [*self._model.variables, *self._optimizer.variables]

    def set_rate(self, learning_rate: float) -> None:
        self._optimizer.learning_rate = learning_rate

    def forget(self) -> None:
        """Clear the optimiser's memory, before training from other weights."""
        for variable in self._optimizer.variables:
            variable.assign(tf.zeros_like(variable))

    def run(self, inputs: Floats, chances: Floats, learning_rate: float) -> None:
        """One step for each batch of `inputs[batch, row, feature]` and `chances[batch, row]`."""
        self.set_rate(learning_rate)
        self._loop(inputs.astype(np.float32), chances.astype(np.float32))

    def predict(self, inputs: Floats) -> Floats:
        """The model's chance for each row."""
        return np.asarray(self._model(inputs.astype(np.float32)), dtype=np.float64)[:, 0]

    def step(self, inputs: Any, chances: Any) -> None:
        """One step on one batch, inside a compiled loop."""
        with tf.GradientTape() as tape:
            losses = tf.nn.sigmoid_cross_entropy_with_logits(chances, self._logit(inputs)[:, 0])
            loss = tf.reduce_mean(losses)
        variables = self._model.trainable_variables
        gradients = [
            gradient - self._pull_to_zero(weights.value) if weights.ndim > 1 else gradient
            for gradient, weights in zip(tape.gradient(loss, variables), variables, strict=True)
        ]
        self._optimizer.apply(gradients, variables)

    def _pull_to_zero(self, kernel: Any) -> Any:
        """The elastic net's gradient, negated. As a Keras regulariser it takes a third of a step.

        Clipping stands in for `tf.sign`, which goes one number at a time.
        """
        of_l1 = tf.clip_by_value(kernel * -1e38, -self._penalty, self._penalty)
        return of_l1 + kernel * (-2 * self._penalty)

    def _steps(self, inputs: Any, chances: Any) -> None:
        def step(batch: Any) -> tuple[Any]:
            self.step(inputs[batch], chances[batch])
            return (batch + 1,)

        tf.while_loop(lambda batch: batch < inputs.shape[0], step, (0,), parallel_iterations=1)
