"""Records sorted into groups on disk, so that memory does not grow with a table."""

import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bpm_tasks._util.arrays import Integers

_IN_MEMORY_BYTES = 4 * 2**20


class Spill:
    def __init__(self, dtype: DTypeLike, groups: int) -> None:
        self.dtype = np.dtype(dtype)
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._groups, self._count = groups, 0
        self._bounds: list[Integers] = []  # For each addition, where each group's records start.

    def __del__(self) -> None:
        self._file.close()

    def add(self, groups: NDArray[Any], records: NDArray[Any]) -> None:
        order = np.argsort(groups.astype(np.min_scalar_type(self._groups)), kind="stable")
        self._file.seek(self._count * self.dtype.itemsize)
        self._file.write(records[order].tobytes())
        sizes = np.bincount(groups, minlength=self._groups)
        self._bounds.append(self._count + np.append(0, sizes.cumsum()))
        self._count += len(records)

    def pieces(self, group: int, records_at_once: float) -> Iterator[NDArray[Any]]:
        """The group's records in the order in which they came, about so many at a time."""
        content, size = bytearray(), self.dtype.itemsize
        for bounds in self._bounds:
            first, stop = bounds[group : group + 2].tolist()
            if stop > first:
                self._file.seek(first * size)
                content += self._file.read((stop - first) * size)
            if len(content) >= records_at_once * size:
                yield np.frombuffer(content, self.dtype)
                content = bytearray()
        if content:
            yield np.frombuffer(content, self.dtype)
