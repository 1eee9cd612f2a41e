"""Commands that move or hold an office's alias by hand."""

from typing import TYPE_CHECKING, Annotated

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks.cli.options import LabOption, OfficeArgument, working_on
from bpm_tasks.cli.terminal import show

if TYPE_CHECKING:
    from bpm_tasks.models.office_run import OfficeRun
    from bpm_tasks.models.promotion.history import Decision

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
    from bpm_tasks.models.lookup import chosen_model
    from bpm_tasks.models.promotion.manual import choose

    if (version is None) == (alpha is None):
        raise UserError("Name either a VERSION or --alpha.")
    with working_on(office, lab) as run:
        choice = chosen_model(run, alpha) if version is None else version
        _conclude(run, choose(run, choice, pin=pin))


@app.command()
def pin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Keep the augmented BPM, whatever the office does."""
    from bpm_tasks.models.promotion.manual import set_pinned

    with working_on(office, lab) as run:
        _conclude(run, set_pinned(run, True))


@app.command()
def unpin(office: OfficeArgument, lab: LabOption = None) -> None:
    """Let the office's events decide again."""
    from bpm_tasks.models.promotion.manual import set_pinned

    with working_on(office, lab) as run:
        _conclude(run, set_pinned(run, False))


@app.command()
def rollback(office: OfficeArgument, lab: LabOption = None) -> None:
    """Return the alias to its previous holder, and pin it."""
    from bpm_tasks.models.promotion.manual import roll_back

    with working_on(office, lab) as run:
        _conclude(run, roll_back(run))


def _conclude(run: "OfficeRun", decision: "Decision") -> None:
    from bpm_tasks.pipeline import stages

    assert decision.holder is not None
    show(f"Augmented BPM: {decision.holder.label}, version {decision.version}. {decision.reason}")
    stages.report(run)
