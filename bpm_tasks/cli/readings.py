"""Commands on exports and readings."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import DateOrder
from bpm_tasks.cli.options import JsonOption, LabOption, working_in
from bpm_tasks.cli.summaries import say_load_counts, show_files
from bpm_tasks.cli.terminal import say, show_csv, show_json, show_table

app = typer.Typer()


@app.command()
def read(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    timezone: Annotated[str | None, typer.Option(help="For a file that states none.")] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="For a file whose dates fit more than one.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what an export holds. Needs no lab."""
    from bpm_tasks.exports import ExportError, read_export

    try:
        export = read_export(file, timezone=timezone, date_order=date_order)
    except ExportError as error:
        raise UserError(f"{file}: {error}") from None
    for note in export.notes:
        say(f"Note: {note}")
    channels = export.summary()
    if as_json:
        show_json({"channels": channels})
    else:
        show_table([list(channels[0]), *(list(channel.values()) for channel in channels)])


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
