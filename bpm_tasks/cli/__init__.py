"""The `bpm` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import os
import signal
import sys

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.garbage import collect_seldom
from bpm_tasks.cli import (
    annual,
    daylight,
    experiments,
    ingestion,
    labs,
    models,
    operation,
    promotion,
    read,
)
from bpm_tasks.cli.terminal import say

app = typer.Typer(
    help="From an office's sensors and an IVE experiment to an augmented BPM.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (
    labs,
    read,
    ingestion,
    experiments,
    models,
    daylight,
    annual,
    promotion,
    operation,
):
    app.add_typer(commands.app)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    collect_seldom()
    try:
        app(prog_name="bpm")
    except Exception as error:
        message = _for_the_user(error)
        if message is None or os.environ.get("BPM_DEBUG"):
            raise
        say(f"Error: {message}")
        sys.exit(1)


def _for_the_user(error: Exception) -> str | None:
    """The message for a failure that is not a bug of ours."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    from bpm_tasks.lab.server_failures import server_failure

    if cause := server_failure(error):
        return f"PostgreSQL failed: {' '.join(str(cause).split())}"
    return None
