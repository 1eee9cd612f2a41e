import numpy as np
import pytest

from bpm_tasks.method.network.ann import build_ann
from bpm_tasks.method.network.backend import keras
from bpm_tasks.method.network.descent import Descent


def test_its_penalty_is_kerass_elastic_net_on_the_kernels():
    rng, penalty, rate = np.random.default_rng(0), 0.01, 0.02
    shapes = (3, 8), (8,), (8, 8), (8,), (8, 1), (1,)
    weights = [rng.normal(0, 0.5, shape).astype(np.float32) for shape in shapes]
    weights[0][0] = 0
    inputs, chances = rng.normal(size=(10, 16, 3)), rng.random((10, 16))
    ours, theirs = build_ann(weights), build_ann(weights)
    Descent(ours, penalty).run(inputs, chances, rate)

    for kernel in theirs.trainable_variables[::2]:
        kernel.regularizer = keras.regularizers.L1L2(penalty, penalty)
    theirs.compile(keras.optimizers.Adam(rate, beta_2=0.99), "binary_crossentropy")
    for batch in zip(inputs, chances, strict=True):
        theirs.train_on_batch(*batch)
    for found, expected in zip(ours.get_weights(), theirs.get_weights(), strict=True):
        assert found == pytest.approx(expected, abs=1e-4)
