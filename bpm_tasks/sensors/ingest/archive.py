"""Every file ever taken from a source, from which the warehouse can be rebuilt.

`SHA256.zst` is the file, and `SHA256.json` its names and whether it is withdrawn.
"""

import hashlib
import json
import threading
from collections.abc import Container
from dataclasses import asdict, dataclass, replace

import pyarrow as pa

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
        self, content: bytes, path: str, lost: Container[str], withdrawn: Container[str]
    ) -> str:
        """Keep `content`, and note `path` among its names. Returns its hash.

        The warehouse says which hashes are `lost`, and so need a new copy, and which `withdrawn`.
        """
        sha256 = hashlib.sha256(content).hexdigest()
        if sha256 in lost or not self._folder.has(f"{sha256}.zst"):
            self._folder.write(f"{sha256}.zst", pa.compress(content, "zstd", asbytes=True))
        with self._editing:
            try:
                entry = self.entry(sha256)
            except LostCopyError:
                entry = Entry(sha256, len(content), (), sha256 in withdrawn)
            if path not in entry.paths:
                self.describe(replace(entry, paths=tuple(sorted([*entry.paths, path]))))
        return sha256

    def describe(self, entry: Entry) -> None:
        self._folder.write(f"{entry.sha256}.json", json.dumps(asdict(entry)).encode())

    def entry(self, sha256: str) -> Entry:
        try:
            fields = json.loads(self._folder.read(f"{sha256}.json"))
        except (FileNotFoundError, ValueError):
            raise LostCopyError(f"{sha256}.json") from None
        return Entry(**{**fields, "paths": tuple(fields["paths"])})

    def hashes(self) -> tuple[set[str], set[str]]:
        """Those that have a copy, and those that have an entry."""
        names = self._folder.names()
        copies, entries = (
            {name[:_HASH_LENGTH] for name in names if name[_HASH_LENGTH:] == suffix}
            for suffix in (".zst", ".json")
        )
        return copies, entries

    def content(self, sha256: str) -> bytes:
        name = f"{sha256}.zst"
        try:
            packed = pa.py_buffer(self._folder.read(name))
        except FileNotFoundError:
            raise LostCopyError(name) from None
        try:
            content: bytes = pa.input_stream(packed, "zstd").read()
        except OSError:
            raise LostCopyError(name) from None
        if hashlib.sha256(content).hexdigest() != sha256:
            raise LostCopyError(name)
        return content
