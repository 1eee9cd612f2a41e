"""The times of a row of `bpm.segments`, which are listed only if they are not evenly spaced."""

import numpy as np
from numpy.typing import NDArray

from bpm_tasks.lab.warehouse.binary import integers
from bpm_tasks.lab.warehouse.database import Row

_LEAST_EVEN = 10  # Fewer take no room worth saving.


def packed(offsets_ms: NDArray[np.int32]) -> tuple[NDArray[np.int32], int | None]:
    """The columns `offsets_ms` and `step_ms`."""
    steps_ms = np.diff(offsets_ms)
    if len(offsets_ms) >= _LEAST_EVEN and steps_ms[0] > 0 and (steps_ms == steps_ms[0]).all():
        return offsets_ms[:1], int(steps_ms[0])
    return offsets_ms, None


def unpacked(row: Row) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each reading's offset from midnight and its value. The arrays are from `array_send`."""
    offsets_ms, thousandths = integers(row.offsets_ms), integers(row.thousandths)
    if row.step_ms:
        offsets_ms = offsets_ms + row.step_ms * np.arange(len(thousandths), dtype=np.int32)
    return offsets_ms, thousandths
