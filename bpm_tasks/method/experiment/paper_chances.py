"""With the paper's rows: the experiment's chance in any context, from those that were tested.

The paper is silent on untested contexts. We assume:

- The chance runs linearly between the tested work-area illuminances, and holds beyond them.
- An untested combination of conditions, such as outdoor light, follows the work-area light.
- An untested kind of exit is like the most similar tested one.
"""

import math

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import DEPARTURE, ENTRY, LONG_LEAVE, SHORT_LEAVE, SITUATIONS
from bpm_tasks.method.table import ChanceTable

_MOST_ALIKE = {
    DEPARTURE: (DEPARTURE, LONG_LEAVE, SHORT_LEAVE),
    SHORT_LEAVE: (SHORT_LEAVE, LONG_LEAVE, DEPARTURE),
    LONG_LEAVE: (LONG_LEAVE, DEPARTURE, SHORT_LEAVE),
    ENTRY: (ENTRY,),
}


def counted_table(tested: Contexts, chances: Floats) -> ChanceTable:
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
    return ChanceTable(tested.factors, levels, table.reshape(*shape, -1).clip(0, 1).round(8))
