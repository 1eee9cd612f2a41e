"""Columns of text, grouped by shape so that Python looks at each spelling once.

A cell's shape is its text with every digit as 0: `02/03/17` has the shape `00/00/00`.
Arrays cross between Arrow and NumPy as buffers, since Arrow's converters import pandas.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags, Integers
from bpm_tasks.exports.errors import damaged

_MAX_SHAPES = 5_000
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")


def strings(offsets: Integers, content: bytes) -> pa.Array:
    """The pieces of `content` between successive byte offsets, without a copy."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def take(array: pa.Array, indices: Integers) -> pa.Array:
    """The array's items at those indices."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(indices, np.int64))]
    return array.take(pa.Array.from_buffers(pa.int64(), len(indices), buffers))


@dataclass(frozen=True)
class Cells:
    """One column: `shapes[codes[i]]` is the shape of `texts[i]`."""

    texts: pa.Array
    shapes: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: pa.Array, most_shapes: float = _MAX_SHAPES) -> Cells:
        offsets, content = _buffers(texts)
        encoded = pc.dictionary_encode(strings(offsets, content.translate(_DIGITS_TO_ZERO)))
        if len(encoded.dictionary) > most_shapes:
            raise damaged("a column of times or readings is full of other text")
        codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(texts))
        return cls(texts, encoded.dictionary.to_pylist(), codes)

    def text(self, row: int | np.integer) -> str:
        return str(self.texts[int(row)].as_py())

    def where(self, by_shape: list[bool]) -> Flags:
        """Spread one answer for each shape over the rows."""
        return np.array(by_shape, np.bool_)[self.codes]

    def digit_blocks(self, codes: list[int]) -> Iterator[tuple[int, Integers, NDArray[np.uint8]]]:
        """For each shape: its code, its rows, and their digits as a (byte, row) matrix."""
        offsets, content = _buffers(self.texts)
        digits = np.frombuffer(content, np.uint8) - np.uint8(ord("0"))
        for code in codes:
            rows = np.flatnonzero(self.codes == code)
            width = len(self.shapes[code].encode())
            windows = np.lib.stride_tricks.sliding_window_view(digits, width)
            yield code, rows, np.ascontiguousarray(windows[offsets[rows]].T)


def _buffers(texts: pa.Array) -> tuple[Integers, bytes]:
    _, offsets, content = texts.buffers()
    return np.frombuffer(offsets, np.int64, len(texts) + 1), content.to_pybytes()
