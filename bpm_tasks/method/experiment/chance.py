"""The IVE's chance that the light is on in any context, from the few contexts that were tested.

The paper is silent on untested contexts. We assume:

- The chance runs linearly between the tested work-area illuminances, and holds beyond them.
- An untested combination of conditions, such as outdoor light, follows the work-area light.
- An untested kind of exit is like the most similar tested one.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import DEPARTURE, ENTRY, LONG_LEAVE, SHORT_LEAVE, SITUATIONS

_MOST_ALIKE = {
    DEPARTURE: (DEPARTURE, LONG_LEAVE, SHORT_LEAVE),
    SHORT_LEAVE: (SHORT_LEAVE, LONG_LEAVE, DEPARTURE),
    LONG_LEAVE: (LONG_LEAVE, DEPARTURE, SHORT_LEAVE),
    ENTRY: (ENTRY,),
}
_MAX_LEVELS = 8
_MIN_LEVEL_RATIO = 1.1


@dataclass(frozen=True, eq=False)
class ChanceTable:
    """`chances[situation, *conditions, level]` at the ascending work-area `levels_lux`."""

    levels_lux: Floats
    chances: Floats

    @classmethod
    def from_tested(cls, tested: Contexts, chances: Floats) -> Self:
        """Fill the table from the chance in each distinct tested context."""
        levels = np.unique(tested.lux)
        shape = len(SITUATIONS), *tested.factors.level_counts
        combinations = math.prod(shape[1:])
        table = np.empty((len(SITUATIONS), combinations, len(levels)))
        codes = np.ravel_multi_index((tested.situation, *tested.conditions), shape)
        cells = pd.DataFrame(
            {"combination": codes % combinations, "lux": tested.lux, "chance": chances}
        )
        for situation, alike in _MOST_ALIKE.items():
            source = next(other for other in alike if other in tested.situation)
            own = cells[tested.situation == source]
            pairs = own.pivot_table("chance", index="combination", columns="lux")
            pairs = pairs.reindex(range(combinations)).fillna(pairs.mean())
            table[situation] = [np.interp(levels, pairs.columns, row) for row in pairs.to_numpy()]
        # Rounding drops the last bits, which differ between machines.
        return cls(levels, table.reshape(*shape, -1).clip(0, 1).round(8))

    def at(self, contexts: Contexts) -> Floats:
        """The chance in each context."""
        return contexts.evaluate(
            lambda levels, lux: np.interp(lux, self.levels_lux, self.chances[levels])
        )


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
