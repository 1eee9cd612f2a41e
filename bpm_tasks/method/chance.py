"""The IVE's chance that the light is on in any context, from the few contexts that were tested.

The paper is silent on untested contexts. We assume:

- The chance runs linearly between the tested work-area illuminances, and holds beyond them.
- An untested pair of outdoor and work-area light follows the work-area light.
- An untested kind of exit is like the most similar tested one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bpm_tasks.method.predictor import OUTDOORS, SITUATIONS, Contexts, Floats

_DEPARTURE, _SHORT, _LONG, _ENTRY = range(len(SITUATIONS))
_MOST_ALIKE = {
    _DEPARTURE: (_DEPARTURE, _LONG, _SHORT),
    _SHORT: (_SHORT, _LONG, _DEPARTURE),
    _LONG: (_LONG, _DEPARTURE, _SHORT),
    _ENTRY: (_ENTRY,),
}
_MAX_LEVELS = 8
_MIN_LEVEL_RATIO = 1.1


@dataclass(frozen=True, eq=False)
class ChanceTable:
    """`chances[situation, outdoor, level]` at the ascending work-area `levels_lux`."""

    levels_lux: Floats
    chances: Floats

    @classmethod
    def from_tested(cls, tested: Contexts, chances: Floats) -> Self:
        """Fill the table from the chance in each distinct tested context."""
        levels = np.unique(tested.lux)
        table = np.empty((len(SITUATIONS), len(OUTDOORS), len(levels)))
        cells = pd.DataFrame({**tested._asdict(), "chance": chances})
        for situation, alike in _MOST_ALIKE.items():
            source = next(other for other in alike if other in tested.situation)
            own = cells[cells["situation"] == source]
            pairs = own.pivot_table("chance", index="outdoor", columns="lux")
            pairs = pairs.reindex(range(len(OUTDOORS))).fillna(pairs.mean())
            table[situation] = [np.interp(levels, pairs.columns, row) for row in pairs.to_numpy()]
        # Rounding drops the last bits, which differ between machines.
        return cls(levels, table.clip(0, 1).round(8))

    def at(self, contexts: Contexts) -> Floats:
        """The chance in each context."""
        return contexts.evaluate(
            lambda situation, outdoor, lux: np.interp(
                lux, self.levels_lux, self.chances[situation, outdoor]
            )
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
