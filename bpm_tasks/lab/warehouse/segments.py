"""A day of readings, to and from a row of `bpm.segments`.

SQL reads the row's arrays. Sending those costs PostgreSQL a call for each number, so Python reads
`packed`, a compressed copy of a byte or so for each reading. Rows of release 0.1.0 have none.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bpm_tasks.lab.warehouse.binary import integers
from bpm_tasks.lab.warehouse.database import Row

Numbers = NDArray[np.int32]

_LEAST_EVEN = 10  # Fewer take no room worth saving.
_SIZE_BYTES = 4  # `packed` begins with its size when unpacked.


def columns(
    offsets_ms: Numbers, thousandths: Numbers
) -> tuple[Numbers, int | None, Numbers, bytes]:
    """`offsets_ms`, `step_ms`, `thousandths` and `packed`."""
    steps_ms = offsets_ms.copy()
    steps_ms[1:] -= offsets_ms[:-1]
    both = np.concatenate([steps_ms, thousandths], dtype="<i4").tobytes()
    packed = len(both).to_bytes(_SIZE_BYTES) + pa.compress(both, "zstd", asbytes=True)
    if len(steps_ms) >= _LEAST_EVEN and steps_ms[1] > 0 and (steps_ms[1:] == steps_ms[1]).all():
        return offsets_ms[:1], int(steps_ms[1]), thousandths, packed
    return offsets_ms, None, thousandths, packed


def unpacked(row: Row) -> tuple[Numbers, Numbers]:
    """Each reading's offset from midnight and its value, from `bpm.segments_as_bytes`."""
    if row.packed is None:
        return integers(row.offsets_ms), integers(row.thousandths)
    size = int.from_bytes(row.packed[:_SIZE_BYTES])
    both = pa.decompress(bytes(row.packed[_SIZE_BYTES:]), size, "zstd", asbytes=True)
    steps_ms, thousandths = np.frombuffer(both, "<i4").reshape(2, -1)
    return np.cumsum(steps_ms, dtype=np.int32), thousandths
