"""Adding a column to an experiment's plan, so that its effect can be told from the others'."""

from collections.abc import Sequence

import numpy as np

from bpm_tasks._util.arrays import Codes

_STARTS = 40


def balanced_column(level_count: int, others: Sequence[Codes], rng: np.random.Generator) -> Codes:
    """Levels that occur equally often, and as evenly as can be found beside each other column's.

    That is so when rows that are alike in the other columns seldom share a level of this one.
    """
    likeness = np.sum([(other.max() + 1) * (other[:, None] == other) for other in others], axis=0)
    np.fill_diagonal(likeness, 0)
    levels = np.arange(len(likeness)) % level_count
    found = (_improved(rng.permutation(levels), likeness) for _ in range(_STARTS))
    return min(found, key=lambda column: int(likeness[column[:, None] == column].sum()))


def _improved(column: Codes, likeness: Codes) -> Codes:
    """Swap the levels of two rows for as long as that helps."""
    while True:
        # At [i, j]: how like row i is to all the rows that have row j's level.
        with_level_of = (likeness @ (column[:, None] == np.arange(column.max() + 1)))[:, column]
        moved = with_level_of - with_level_of.diagonal()[:, None] - likeness
        change = np.where(column[:, None] == column, 0, moved + moved.T)
        if change.min() >= 0:
            return column
        first, second = np.unravel_index(change.argmin(), change.shape)
        column[first], column[second] = column[second], column[first]
