"""Commands that move or hold an office's alias by hand."""

from typing import TYPE_CHECKING, Annotated

import typer

from bpm_tasks.cli.options import LabOption, OfficeArgument, using
from bpm_tasks.cli.terminal import show

if TYPE_CHECKING:
    from bpm_tasks.reporting.account import OfficeAccount

app = typer.Typer()


@app.command()
def promote(
    office: OfficeArgument,
    version: Annotated[int | None, typer.Argument(metavar="[VERSION]")] = None,
    alpha: Annotated[float | None, typer.Option(help="A ratio, in place of a version.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Keep it whatever the office does.")] = False,
    lab: LabOption = None,
) -> None:
    """Give the alias `augmented` to a version of your choice."""
    with using(lab) as opened:
        _conclude(opened.promote(office, version, alpha=alpha, pin=pin))


@app.command()
def pin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Keep the augmented BPM, whatever the office does."""
    with using(lab) as opened:
        _conclude(opened.pin(office))


@app.command()
def unpin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Let the office's events decide again."""
    with using(lab) as opened:
        _conclude(opened.pin(office, False))


@app.command()
def rollback(office: OfficeArgument, lab: LabOption = None) -> None:
    """Return the alias to its previous holder, and pin it."""
    with using(lab) as opened:
        _conclude(opened.rollback(office))


def _conclude(office: OfficeAccount) -> None:
    assert office.augmented is not None
    holder = office.augmented
    show(f"Augmented BPM: {holder.label}, version {holder.version}. {office.reason}")
