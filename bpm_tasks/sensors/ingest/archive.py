"""Every file ever taken from a source, from which the warehouse can be rebuilt.

`SHA256.zst` is the file, and `SHA256.json` its names and whether it is withdrawn.
"""

import hashlib
import json
import threading
from dataclasses import asdict, dataclass, replace

import pyarrow as pa

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.output import output


@dataclass(frozen=True)
class Entry:
    sha256: str
    size: int
    paths: tuple[str, ...]
    withdrawn: bool = False


class Archive:
    def __init__(self, lab: LabFolder) -> None:
        self._folder = output(lab, "archive")
        self._editing = threading.Lock()

    def add(self, content: bytes, path: str) -> str:
        """Keep `content`, and note `path` among its names. Returns its hash."""
        sha256 = hashlib.sha256(content).hexdigest()
        if not self._folder.has(f"{sha256}.zst"):
            self._folder.write(f"{sha256}.zst", pa.compress(content, "zstd", asbytes=True))
        with self._editing:
            known = self._folder.has(f"{sha256}.json")
            entry = self.entry(sha256) if known else Entry(sha256, len(content), ())
            if path not in entry.paths:
                self.describe(replace(entry, paths=tuple(sorted([*entry.paths, path]))))
        return sha256

    def describe(self, entry: Entry) -> None:
        self._folder.write(f"{entry.sha256}.json", json.dumps(asdict(entry)).encode())

    def entry(self, sha256: str) -> Entry:
        fields = json.loads(self._read(f"{sha256}.json"))
        return Entry(**{**fields, "paths": tuple(fields["paths"])})

    def hashes(self) -> list[str]:
        return [name.removesuffix(".json") for name in self._folder.names() if ".json" in name]

    def content(self, entry: Entry) -> bytes:
        packed = self._read(f"{entry.sha256}.zst")
        content: bytes = pa.decompress(packed, entry.size, "zstd", asbytes=True)
        if hashlib.sha256(content).hexdigest() != entry.sha256:
            raise UserError(f"The archive's copy of {entry.paths[0]} is damaged. Restore it.")
        return content

    def _read(self, name: str) -> bytes:
        try:
            return self._folder.read(name)
        except FileNotFoundError:
            raise UserError(f"{name} is missing from the lab's archive. Restore it.") from None
