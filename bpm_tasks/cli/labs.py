"""Commands on a whole lab."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bpm_tasks.cli.options import JsonOption, LabOption, working_in
from bpm_tasks.cli.summaries import say_tally, show_status
from bpm_tasks.cli.terminal import show, show_json, showing_progress
from bpm_tasks.errors import UserError

app = typer.Typer()


@app.command()
def demo(
    lab: Annotated[
        Path, typer.Option(metavar="DIR", envvar="BPM_LAB", help="Where to make it.")
    ] = Path("demo-lab"),
) -> None:
    """Make a lab with a simulated office, and run it."""
    from bpm_tasks.lab.scaffold import make_demo_lab

    with showing_progress():
        make_demo_lab(lab)
    # Simulated data must not land in the servers of a real lab.
    for name in ("BPM_WAREHOUSE_URL", "MLFLOW_TRACKING_URI", "BPM_OUTPUT_URL"):
        os.environ.pop(name, None)
    run(lab)
    show(f"This office is simulated. Its lab is in {lab}.")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    timezone: Annotated[str | None, typer.Option(help="Else this machine's.")] = None,
) -> None:
    """Make an empty lab, with a commented lab.toml and an experiment to fill in."""
    from tzlocal import get_localzone_name

    from bpm_tasks.lab.scaffold import make_empty_lab
    from bpm_tasks.lab.settings import known_timezone

    try:
        timezone = known_timezone(timezone or get_localzone_name() or "UTC")
    except ValueError as error:
        raise UserError(str(error)) from None
    make_empty_lab(folder, timezone)
    show(f"Made a lab in {folder}, in the time zone {timezone}.")
    show("List your office in lab.toml, fill in ive.csv, put exports in inbox, then: bpm run")


@app.command()
def run(lab: LabOption = None) -> None:
    """Ingest, train where needed, score, promote and report."""
    from bpm_tasks import pipeline
    from bpm_tasks.status import lab_status

    with working_in(lab) as opened:
        tally, failures = pipeline.ingest(opened)
        say_tally(tally)
        failures += pipeline.augment(opened)
        show_status(lab_status(opened))
    if failures:
        raise UserError("\n".join(failures))


@app.command()
def status(lab: LabOption = None, as_json: JsonOption = False) -> None:
    """Show each office's augmented BPM, its errors, and what needs attention."""
    from bpm_tasks.status import lab_status

    with working_in(lab) as opened:
        (show_json if as_json else show_status)(lab_status(opened))


@app.command("exec", context_settings={"allow_interspersed_args": False})
def execute(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND...")], lab: LabOption = None
) -> None:
    """Run a program with the lab's registry open to it, in MLFLOW_TRACKING_URI."""
    import signal
    import subprocess

    from bpm_tasks.registry.connection import tracking_uri

    with working_in(lab) as opened:
        environment = {"MLFLOW_TRACKING_URI": tracking_uri(opened), **os.environ}
        with subprocess.Popen(command, env=environment) as program:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal tells the program itself.
            signal.signal(signal.SIGTERM, lambda *_: program.terminate())
    raise typer.Exit(program.returncode)
