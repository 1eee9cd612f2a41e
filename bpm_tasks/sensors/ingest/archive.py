"""The files taken from the sources, from which the warehouse can be rebuilt.

`SHA256.zst` is the file, and `SHA256.json` its names and whether it is withdrawn.
"""

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Container
from dataclasses import asdict, dataclass, replace
from typing import IO

import pyarrow as pa

from bpm_tasks._util.buffers import buffered, chunks_of, size_of
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.output import output

_HASH_LENGTH = 64


@dataclass(frozen=True)
class Entry:
    sha256: str
    size: int
    paths: tuple[str, ...]
    withdrawn: bool = False


class LostCopyError(Exception):
    """The archive's file of this name is missing or damaged."""


class Archive:
    def __init__(self, lab: LabFolder) -> None:
        self._folder = output(lab, "archive")
        self._editing = threading.Lock()

    def add(
        self, content: IO[bytes], path: str, lost: Container[str], withdrawn: Container[str]
    ) -> str:
        """Keep `content`, and note `path` among its names. Returns its hash.

        The warehouse says which hashes are `lost`, and so need a new copy, and which `withdrawn`.
        """
        sha256, size = _sha256(content), size_of(content)
        if sha256 in lost or not self._folder.has(f"{sha256}.zst"):
            frames = (pa.compress(chunk, "zstd", asbytes=True) for chunk in chunks_of(content))
            self._folder.write(f"{sha256}.zst", frames if size else pa.compress(b"", "zstd", True))
        with self._editing:
            try:
                entry = self.entry(sha256)
            except LostCopyError:
                entry = Entry(sha256, size, (), sha256 in withdrawn)
            if path not in entry.paths:
                self.describe(replace(entry, paths=tuple(sorted([*entry.paths, path]))))
        return sha256

    def describe(self, entry: Entry) -> None:
        self._folder.write(f"{entry.sha256}.json", json.dumps(asdict(entry)).encode())

    def entry(self, sha256: str) -> Entry:
        try:
            fields = json.loads(self._folder.read(f"{sha256}.json"))
        except FileNotFoundError, ValueError:
            raise LostCopyError(f"{sha256}.json") from None
        return Entry(**{**fields, "paths": tuple(fields["paths"])})

    def stamp(self) -> int | None:
        return self._folder.names_stamp()

    def hashes(self) -> tuple[set[str], set[str]]:
        """Those that have a copy, and those that have an entry."""
        by_suffix: dict[str, set[str]] = defaultdict(set)
        for name in self._folder.names():
            by_suffix[name[_HASH_LENGTH:]].add(name[:_HASH_LENGTH])
        return by_suffix[".zst"], by_suffix[".json"]

    def content(self, sha256: str) -> IO[bytes]:
        name = f"{sha256}.zst"
        try:
            packed = self._folder.open(name)
        except FileNotFoundError:
            raise LostCopyError(name) from None
        with packed:
            try:
                content = buffered(chunks_of(pa.input_stream(packed, "zstd")))
            except OSError as error:
                if error.errno:  # The disk's or the network's failure, and not the copy's.
                    raise
                raise LostCopyError(name) from None
        if _sha256(content) != sha256:
            content.close()
            raise LostCopyError(name)
        return content

    def forget(self, sha256: str) -> None:
        """Only for a file whose rows are all in another."""
        self._folder.remove(f"{sha256}.json")
        self._folder.remove(f"{sha256}.zst")


def _sha256(content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks_of(content):
        digest.update(chunk)
    content.seek(0)
    return digest.hexdigest()
