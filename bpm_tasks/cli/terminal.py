"""Results go to standard output. Progress and messages go to standard error."""

import csv
import io
import itertools
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bpm_tasks._util import progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.,:]+(e[+-]?\d+)?$)", re.IGNORECASE)
_SIGNED_CELL = re.compile(r'[+-](?<=[,\n"].)')


def show(text: str = "") -> None:
    print(_CONTROL.sub("?", text), flush=True)


def say(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=lambda moment: moment.isoformat()))


def show_table(rows: Sequence[Sequence[object]]) -> None:
    """The first row is the header."""
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        show("  " + "  ".join(map(str.ljust, row, widths)).rstrip())


def show_csv(rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    rows = iter(rows)
    while batch := list(itertools.islice(rows, 5000)):
        text = _as_csv(batch)
        if any(mark in text for mark in "=@\t\r") or _SIGNED_CELL.search(f"\n{text}"):
            text = _as_csv(
                [
                    f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
                    for cell in row
                ]
                for row in batch
            )
        sys.stdout.write(text)


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(rows)
    return lines.getvalue()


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
