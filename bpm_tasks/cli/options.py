"""What the commands have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bpm_tasks._util.errors import PartlyFailed, UserError
from bpm_tasks._util.names import name_key
from bpm_tasks.cli.terminal import showing_progress

if TYPE_CHECKING:
    from bpm_tasks.lab.opened import Lab
    from bpm_tasks.pipeline.api import OpenLab

LabOption = Annotated[
    Path | None,
    typer.Option("--lab", metavar="DIR", help="The lab. Else BPM_LAB, else the current folder."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="Where the files go.")]
OfficeArgument = Annotated[str, typer.Argument(metavar="OFFICE", help="An office in lab.toml.")]


@contextmanager
def working_in(folder: Path | None) -> Iterator[Lab]:
    """For the commands that run a lab's servers or move it, which the API does not."""
    from bpm_tasks.lab.opened import open_lab

    with open_lab(folder) as lab, showing_progress():
        yield lab


@contextmanager
def using(folder: Path | None) -> Iterator[OpenLab]:
    from bpm_tasks.pipeline.api import open_lab

    with open_lab(folder) as lab, showing_progress():
        yield lab


@contextmanager
def ending_with(show_result: Callable[[], None]) -> Iterator[None]:
    """Shows what was done, also where some sources or offices failed."""
    try:
        yield
    except PartlyFailed:
        show_result()
        raise
    show_result()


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
