"""Results go to standard output. Progress and messages go to standard error."""

import itertools
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bpm_tasks._util import progress
from bpm_tasks._util.spreadsheet import csv_text

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_ARGUMENT = re.compile(r"`([a-z_]+)=`")


def show(text: str = "") -> None:
    print(_CONTROL.sub("?", text), flush=True)


def say(text: str) -> None:
    """The API's messages name its arguments, which here are flags."""
    with_flags = _ARGUMENT.sub(lambda named: f"--{named[1].replace('_', '-')}", text)
    print(_CONTROL.sub("?", with_flags), file=sys.stderr)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=lambda moment: moment.isoformat()))


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """The first row is the header."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        show("  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


def show_csv(rows: Iterable[Sequence[object]]) -> None:
    rows = iter(rows)
    while batch := list(itertools.islice(rows, 5000)):
        sys.stdout.write(csv_text(batch))


class _ProgressHandler(logging.Handler):
    """One line for each step. On a terminal the line also counts up."""

    step: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        step, done = record.__dict__.get("step"), record.__dict__.get("done")
        if step is None:
            say(record.getMessage())
        elif sys.stderr.isatty():
            up = "\x1b[F\x1b[K" if step == self.step else ""
            print(f"{up}{step}... {f'{done:.0%}' if done else ''}", file=sys.stderr)
        elif step != self.step:
            say(f"{step}...")
        self.step = step


@contextmanager
def showing_progress() -> Iterator[None]:
    handler = _ProgressHandler()
    progress.logger.setLevel(logging.INFO)
    progress.logger.propagate = False
    progress.logger.addHandler(handler)
    try:
        yield
    finally:
        progress.logger.removeHandler(handler)
