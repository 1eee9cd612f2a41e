"""Whole files under one of the lab's output folders."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bpm_tasks.lab.folder import LabFolder


@dataclass(frozen=True)
class OutputFolder:
    root: Path

    @classmethod
    def of(cls, lab: LabFolder, name: str) -> "OutputFolder":
        return cls(lab.private(name))

    def names(self) -> list[str]:
        return sorted(path.name for path in self.root.iterdir() if not path.name.startswith("."))

    def has(self, name: str) -> bool:
        return (self.root / name).exists()

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def write(self, name: str, content: bytes) -> None:
        """After a crash the file is there whole, or as it was."""
        descriptor, draft = tempfile.mkstemp(dir=self.root, prefix=".")
        try:
            with open(descriptor, "wb") as file:  # noqa: PTH123 - a descriptor, not a path
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(self.root / name)
        finally:
            Path(draft).unlink(missing_ok=True)
