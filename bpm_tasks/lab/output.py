"""Whole files under one of the lab's output folders, or under `BPM_OUTPUT_URL` in their place."""

import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol

from bpm_tasks._util.paths import is_there
from bpm_tasks.lab.folder import LabFolder

_COARSEST_TICK_NS = 2 * 10**9


class Output(Protocol):
    def names(self) -> list[str]: ...
    def names_stamp(self) -> int | None:
        """Stays the same only while the names do. None if we cannot tell."""

    def has(self, name: str) -> bool: ...
    def read(self, name: str) -> bytes: ...
    def open(self, name: str) -> IO[bytes]: ...
    def remove(self, name: str) -> None: ...
    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        """After a crash the file is there whole, or as it was."""


def output(lab: LabFolder, name: str) -> Output:
    root = os.environ.get("BPM_OUTPUT_URL", "")
    if "://" not in root:
        return OutputFolder(LabFolder(Path(root)).private(name) if root else lab.private(name))
    import fsspec

    return OutputBucket(*fsspec.url_to_fs(f"{root.rstrip('/')}/{name}", use_listings_cache=False))


@dataclass(frozen=True)
class OutputFolder:
    root: Path

    def names(self) -> list[str]:
        return [name for name in os.listdir(self.root) if name[0] != "."]  # noqa: PTH208

    def names_stamp(self) -> int | None:
        changed_ns = self.root.stat().st_ctime_ns
        # A second change within one tick of the file system's clock would leave the same time.
        return changed_ns if time.time_ns() - changed_ns > _COARSEST_TICK_NS else None

    def has(self, name: str) -> bool:
        return is_there(self.root / name)

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")

    def remove(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        descriptor, draft = tempfile.mkstemp(dir=self.root, prefix=".")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(self.root / name)
        finally:
            Path(draft).unlink(missing_ok=True)


@dataclass(frozen=True)
class OutputBucket:
    """An object store, where a write is whole or not at all by nature."""

    files: Any
    root: str

    def names(self) -> list[str]:
        return [path.rpartition("/")[2] for path in self.files.find(self.root)]

    def names_stamp(self) -> int | None:
        return None

    def has(self, name: str) -> bool:
        return bool(self.files.isfile(f"{self.root}/{name}"))

    def read(self, name: str) -> bytes:
        return bytes(self.files.cat_file(f"{self.root}/{name}"))

    def open(self, name: str) -> IO[bytes]:
        file: IO[bytes] = self.files.open(f"{self.root}/{name}")
        return file

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.files.rm_file(f"{self.root}/{name}")

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        with tempfile.NamedTemporaryFile() as draft:
            draft.writelines([content] if isinstance(content, bytes) else content)
            draft.flush()
            self.files.put_file(draft.name, f"{self.root}/{name}")
