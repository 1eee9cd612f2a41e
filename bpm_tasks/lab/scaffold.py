"""The files of a new lab."""

from pathlib import Path

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import DATA
from bpm_tasks.lab.folder import OUTPUT_FOLDERS
from bpm_tasks.method.experiment.random_design import random_design


def make_empty_lab(folder: Path, timezone: str) -> None:
    if (folder / "lab.toml").exists():
        raise UserError(f"{folder} is a lab already. Nothing was changed.")
    settings = (DATA / "lab.toml").read_text().replace("{timezone}", timezone)
    write_lab(folder, {"ive.csv": random_design(), "lab.toml": settings})


def office_table(name: str, loggers: list[tuple[str, str]], experiment: str | None) -> str:
    """The table of `lab.toml` for an office with these serials and places."""
    lines = [f"\n[offices.{name}]"]
    lines += [f'experiment = "{experiment}"'] if experiment else []
    rows = [f'  {{ serial = "{serial}", place = "{place}" }},' for serial, place in loggers]
    return "\n".join([*lines, "loggers = [", *rows, "]\n"])


def write_lab(folder: Path, files: dict[str, str]) -> None:
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    ignored = "".join(f"/{name}/\n" for name in OUTPUT_FOLDERS)
    for name, text in {".gitignore": ignored, **files}.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
