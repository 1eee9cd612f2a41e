"""Bytes that may be too many for memory."""

import io
import tempfile
from collections.abc import Iterator
from typing import IO

CHUNK_BYTES = 16 * 2**20


def buffered(chunks: Iterator[bytes]) -> IO[bytes]:
    """A single chunk stays in memory. More go to a file that has no name, and goes when closed."""
    first, second = next(chunks, b""), next(chunks, None)
    if second is None:
        return io.BytesIO(first)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.writelines([first, second])
    file.writelines(chunks)
    file.seek(0)
    return file


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK_BYTES), b"")


def size_of(file: IO[bytes]) -> int:
    """Leaves the file at its start."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size
