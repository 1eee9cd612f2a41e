"""PostgreSQL's binary formats, through which arrays of readings pass without becoming text."""

import struct
from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.times import to_ms

Field = int | bytes | datetime | NDArray[np.int32]

_INT4_OID = 23
_NULL = -1  # In place of a field's length.
_ARRAY_HEADER_BYTES = 20
_YEAR_2000_MS = 946_684_800_000


def copy_rows(rows: Iterable[Sequence[Field | None]]) -> bytes:
    """A binary COPY stream of integer, bytea, timestamptz and integer[] columns."""
    parts = [b"PGCOPY\n\xff\r\n\0", struct.pack(">ii", 0, 0)]
    for row in rows:
        parts.append(struct.pack(">h", len(row)))
        for field in row:
            encoded = b"" if field is None else _encode(field)
            parts += [struct.pack(">i", len(encoded) or _NULL), encoded]
    return b"".join([*parts, struct.pack(">h", -1)])


def _encode(field: Field) -> bytes:
    if isinstance(field, bytes):
        return field
    if isinstance(field, int):
        return struct.pack(">i", field)
    if isinstance(field, datetime):
        return struct.pack(">q", (to_ms(field) - _YEAR_2000_MS) * 1000)
    sized = np.full((len(field), 2), 4, ">i4")  # Each element follows its length.
    sized[:, 1] = field
    return struct.pack(">5i", 1, 0, _INT4_OID, len(field), 1) + sized.tobytes()


def integers(sent: bytes) -> NDArray[np.int32]:
    """The elements of `array_send(integer[])`."""
    return np.frombuffer(sent[_ARRAY_HEADER_BYTES:], ">i4")[1::2].astype(np.int32)
