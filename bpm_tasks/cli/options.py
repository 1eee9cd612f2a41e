"""What the commands have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.names import name_key
from bpm_tasks.cli.terminal import showing_progress

if TYPE_CHECKING:
    from bpm_tasks.lab.opened import Lab
    from bpm_tasks.models.office_run import OfficeRun

LabOption = Annotated[
    Path | None,
    typer.Option("--lab", metavar="DIR", help="The lab. Else BPM_LAB, else the current folder."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OfficeArgument = Annotated[str, typer.Argument(metavar="OFFICE", help="An office in lab.toml.")]


@contextmanager
def working_in(folder: Path | None) -> Iterator["Lab"]:
    from bpm_tasks.lab.opened import open_lab

    with open_lab(folder) as lab, showing_progress():
        yield lab


@contextmanager
def working_on(office: str, folder: Path | None) -> Iterator["OfficeRun"]:
    from bpm_tasks.models.office_run import OfficeRun

    with working_in(folder) as lab:
        yield OfficeRun(lab, office)


def named_values(option: str, given: list[str] | None) -> dict[str, str]:
    """From an option that is repeated as NAME=VALUE."""
    values: dict[str, str] = {}
    for text in given or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise UserError(f"{option} is {text!r}. Write a name, then =, then its value.")
        if name_key(name) in map(name_key, values):
            raise UserError(f"{option} names {name!r} twice.")
        values[name] = value
    return values
