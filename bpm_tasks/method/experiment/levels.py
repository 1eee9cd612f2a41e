"""Pooling an experiment's measured illuminances into a few levels."""

import numpy as np

from bpm_tasks._util.arrays import Floats

_MAX_LEVELS = 8
_MIN_LEVEL_RATIO = 1.1


def pool_levels(lux: Floats) -> Floats:
    """Each illuminance replaced by the mean of its level: at most 8 levels, at least 10% apart.

    Where lux was measured and not set, each value occurs once, and its frequency is 0 or 1.
    """
    values, value_at, counts = np.unique(lux, return_inverse=True, return_counts=True)
    starts = np.arange(len(values))
    while True:
        means = np.add.reduceat(values * counts, starts) / np.add.reduceat(counts, starts)
        ratios = (1 + means[1:]) / (1 + means[:-1])
        if len(starts) <= _MAX_LEVELS and (ratios >= _MIN_LEVEL_RATIO).all():
            pooled: Floats = means[np.searchsorted(starts, value_at, side="right") - 1]
            return pooled
        starts = np.delete(starts, ratios.argmin() + 1)
