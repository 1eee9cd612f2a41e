"""Names for the kinds of NumPy array. Each registered model carries a copy of this file."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.intp]  # Positions in some list, such as a factor's levels.
Integers = NDArray[np.int64]
Times = Integers  # Milliseconds since 1970, in UTC.
