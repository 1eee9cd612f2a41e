"""Chances as a table of curves against daylight. Each registered model carries a copy of this."""

import itertools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._util.arrays import Floats
from .contexts import Contexts, Curve
from .factors import SITUATIONS, Factors

# Close enough together that straight lines between them follow any smooth curve.
LUX_GRID = np.append(0, np.geomspace(0.5, 20_000, 200))
# Where a model is certain, data can still overrule it: its log odds start from this chance.
LEAST_CHANCE = 0.005


@dataclass(frozen=True, eq=False)
class ChanceTable:
    """`chances[situation, *conditions, level]` at the ascending work-area `levels_lux`."""

    factors: Factors
    levels_lux: Floats
    chances: Floats

    @classmethod
    def of(cls, factors: Factors, curve: Curve) -> Self:
        shape = len(SITUATIONS), *factors.level_counts
        curves = [curve(levels, LUX_GRID) for levels in itertools.product(*map(range, shape))]
        return cls(factors, LUX_GRID, np.reshape(curves, (*shape, -1)))

    def chance(self, levels: tuple[int, ...], lux: Floats) -> Floats:
        return np.asarray(np.interp(lux, self.levels_lux, self.chances[levels]))

    def mixed_into(self, other: Self, share: float) -> Self:
        """The two must have the same factors and levels."""
        return replace(other, chances=share * self.chances + (1 - share) * other.chances)

    def at(self, contexts: Contexts) -> Floats:
        return contexts.evaluate(self.chance)


def expit(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 80)))  # Or float32 would overflow.
    return chances


def logit(chances: Floats, least: float = 1e-12) -> Floats:
    held = np.clip(chances, least, 1 - least)
    return np.log(held / (1 - held))
