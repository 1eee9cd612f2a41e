"""A lab's folder: what the user keeps in it, and where the product writes."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.paths import is_there
from bpm_tasks.lab.settings import LabSettings, Office, read_settings

OUTPUT_FOLDERS = ("airflow", "archive", "mlflow", "postgres", "reports")


@dataclass(frozen=True)
class LabFolder:
    root: Path

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None = None) -> LabFolder:
        """The lab in `folder`, else in `BPM_LAB`, else in the current folder."""
        root = Path(folder or os.environ.get("BPM_LAB") or ".").expanduser().resolve()
        if not is_there(root / "lab.toml"):
            raise UserError(
                f"There is no lab.toml in {root}. "
                "Name the lab's folder with `lab=`, or make one with `bpm init DIR`."
            )
        return cls(root)

    @cached_property
    def settings(self) -> LabSettings:
        return read_settings(self.root / "lab.toml")

    def office(self, name: str) -> Office:
        if name not in self.settings.offices:
            known = ", ".join(self.settings.offices) or "none"
            raise UserError(f"lab.toml has no office {name!r}. Its offices: {known}.")
        return self.settings.offices[name]

    def path(self, written: str) -> Path:
        """A path as `lab.toml` writes it: relative ones start at the lab."""
        return self.root / Path(written).expanduser()

    def private(self, name: str) -> Path:
        """One of `OUTPUT_FOLDERS`, closed to other users: the data say when people were in."""
        folder = self.root / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder
