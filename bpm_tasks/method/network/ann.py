"""The paper's artificial neural network (its Fig. 9), in Keras's functional API."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.factors import WORK_AREA, Factors
from bpm_tasks.method.network.backend import keras
from bpm_tasks.method.table import expit

Weights = Sequence[NDArray[np.float32]]
# Steep first neurons can draw the sharp corners at an experiment's tested illuminances.
LUX_SCALE = 2.5


def build_ann(weights: Weights) -> keras.Model:
    """ReLU layers and a sigmoid output, holding `weights`."""
    inputs = values = keras.Input((len(weights[0]),), name="context")
    biases = weights[1::2]
    for number, bias in enumerate(biases, start=1):
        values = keras.layers.Dense(
            len(bias),
            activation="relu" if number < len(biases) else None,
            kernel_initializer="zeros",
            name=f"hidden_{number}" if number < len(biases) else "logit",
        )(values)
    outputs = keras.layers.Activation("sigmoid", name="p_light_on")(values)
    model = keras.Model(inputs, outputs, name="updated_bpm")
    model.set_weights(weights)
    return model


def forward(weights: Weights, inputs: Floats) -> Floats:
    """The network's chance for rows of normalised inputs, without building a model for it."""
    values = inputs.astype(np.float32)
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        values = np.maximum(values @ kernel + bias, 0)
    return np.asarray(expit((values @ weights[-2] + weights[-1])[:, 0]), float)


def initial_weights(
    inputs: Floats, factors: Factors, units: int, rng: np.random.Generator
) -> Weights:
    """Random weights for two hidden layers; the paper does not say how many it has.

    Each neuron of the first layer starts with its corner on one of the rows, so that the
    corners lie where the data does.
    """
    scale = np.full(inputs.shape[1], 0.2)
    scale[factors.features.index(WORK_AREA.column)] = LUX_SCALE
    first = rng.normal(size=(inputs.shape[1], units)) * scale[:, None]
    on_corner = inputs[rng.integers(len(inputs), size=units)]
    weights = (
        first,
        -(on_corner * first.T).sum(axis=1),
        rng.normal(0, units**-0.5, (units, units)),
        np.zeros(units),
        rng.normal(0, units**-0.5, (units, 1)),
        np.zeros(1),
    )
    return [array.astype(np.float32) for array in weights]
