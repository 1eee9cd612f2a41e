"""Commands for planning an experiment."""

from pathlib import Path
from typing import Annotated

import typer

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.cli.options import LabOption, OfficeArgument, working_in
from bpm_tasks.cli.terminal import show, show_table

app = typer.Typer()


@app.command()
def design(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    participants: Annotated[int, typer.Option(min=1, max=1000)] = 1,
    together: Annotated[
        bool, typer.Option("--together", help="Vary outdoor and work-area light as one.")
    ] = False,
) -> None:
    """Write an experiment's 36 sequences for each participant, with light_on to fill in."""
    from bpm_tasks.method.experiment.design import sted_design

    with file.open("x") as new:
        new.write(sted_design(participants, light_apart=not together))
    show(f"Wrote {file}. Fill in light_on with the light's state after each event: 1 or 0.")


@app.command()
def learning_curve(office: OfficeArgument, lab: LabOption = None) -> None:
    """Show how the error falls with the number of training rows, and where it stops falling."""
    from bpm_tasks.method.experiment.synthesis import synthesize
    from bpm_tasks.models.training import office_experiment

    with working_in(lab) as opened:
        experiment, settings = office_experiment(opened, office), opened.settings.method
        if experiment is None:
            raise UserError(f"{office} has no `experiment` in lab.toml.")
        from bpm_tasks.method.network import learning_curve as method

        curve = method.learning_curve(synthesize(experiment, settings), settings, progress.report)
    points = zip(curve.rows, curve.mae, strict=True)
    show_table([("rows", "MAE"), *((rows, f"{mae:.4f}") for rows, mae in points)])
    show(f"The knee is at {curve.knee} rows. To train on that many, set rows_at_knee = true.")
