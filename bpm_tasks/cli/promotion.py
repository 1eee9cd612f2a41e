"""Commands that move or hold an office's alias by hand."""

from typing import TYPE_CHECKING, Annotated

import typer

from bpm_tasks.cli.options import LabOption, OfficeArgument, working_in
from bpm_tasks.cli.terminal import show
from bpm_tasks.errors import UserError

if TYPE_CHECKING:
    from bpm_tasks.lab.opened import Lab
    from bpm_tasks.promotion.history import Decision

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
    from bpm_tasks.lookup import chosen_model
    from bpm_tasks.promotion.manual import choose

    if (version is None) == (alpha is None):
        raise UserError("Name either a VERSION or --alpha.")
    with working_in(lab) as opened:
        choice = chosen_model(opened, office, alpha) if version is None else version
        _conclude(opened, office, choose(opened, office, choice, pin=pin))


@app.command()
def pin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Keep the augmented BPM, whatever the office does."""
    from bpm_tasks.promotion.manual import set_pinned

    with working_in(lab) as opened:
        _conclude(opened, office, set_pinned(opened, office, True))


@app.command()
def unpin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Let the office's events decide again."""
    from bpm_tasks.promotion.manual import set_pinned

    with working_in(lab) as opened:
        _conclude(opened, office, set_pinned(opened, office, False))


@app.command()
def rollback(office: OfficeArgument, lab: LabOption = None) -> None:
    """Return the alias to its previous holder, and pin it."""
    from bpm_tasks.promotion.manual import roll_back

    with working_in(lab) as opened:
        _conclude(opened, office, roll_back(opened, office))


def _conclude(lab: "Lab", office: str, decision: "Decision") -> None:
    from bpm_tasks import pipeline

    show(f"Augmented BPM: α = {decision.alpha:g}, version {decision.version}. {decision.reason}")
    pipeline.report(lab, office)
