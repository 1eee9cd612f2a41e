"""Commands on a lab's files and readings."""

from contextlib import closing
from typing import Annotated

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks.cli.options import LabOption, working_in
from bpm_tasks.cli.summaries import say_load_counts, show_files
from bpm_tasks.cli.terminal import say, show_csv

app = typer.Typer()


@app.command()
def ingest(lab: LabOption = None) -> None:
    """Load what is new in the sources."""
    from bpm_tasks.pipeline import stages
    from bpm_tasks.reporting.status import lab_status

    with working_in(lab) as opened:
        counts, failures = stages.ingest(opened)
        say_load_counts(counts)
        show_files(lab_status(opened))
    if failures:
        raise UserError("\n".join(failures))


@app.command()
def sql(query: Annotated[str, typer.Argument(metavar="QUERY")], lab: LabOption = None) -> None:
    """Run a read-only query on the warehouse, and print CSV."""
    from bpm_tasks.lab.warehouse.adhoc import read_only

    with working_in(lab) as opened, closing(read_only(opened.warehouse, query)) as rows:
        show_csv(rows)


@app.command()
def withdraw(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Its name, or its hash's start.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take a withdrawn file back.")] = False,
    lab: LabOption = None,
) -> None:
    """Take a wrong file's readings out, and redo the events and scores that came from them."""
    from bpm_tasks.pipeline import stages
    from bpm_tasks.sensors.ingest.corrections import set_withdrawn

    with working_in(lab) as opened:
        name = set_withdrawn(opened, file, withdrawn=not undo)
        say(f"{name} is {'back' if undo else 'withdrawn. The archive keeps it'}.")
        failures = stages.rescore(opened)
    if failures:
        raise UserError("\n".join(failures))


@app.command()
def rebuild(lab: LabOption = None) -> None:
    """Rebuild the readings and events from the archive."""
    from bpm_tasks.pipeline import stages

    with working_in(lab) as opened:
        counts, failures = stages.rebuild(opened)
        say_load_counts(counts)
    if failures:
        raise UserError("\n".join(failures))
