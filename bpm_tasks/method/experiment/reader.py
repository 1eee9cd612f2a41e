"""Reads and checks an experiment: one row for each event of each sequence."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import read_numbers, read_table
from bpm_tasks.method.experiment.vocabulary import EVENTS, WORK_AREA_LUX, file_columns
from bpm_tasks.method.factors import (
    FACTORS,
    LEAVE,
    LIGHT_BEFORE,
    WORK_AREA,
    Factor,
    Factors,
)

_LIGHT_WORDS = {word: bool(lit) for word, lit in LIGHT_BEFORE.spellings.items()}


@dataclass(frozen=True, eq=False)
class Experiment:
    """The context-aware design-specific data.

    `rows` has participant, sequence, event, a column for each of the `factors`, and
    light_on (the state after the event), with each sequence's rows together and in order.
    """

    rows: pd.DataFrame
    factors: Factors

    @property
    def digest(self) -> str:
        """SHA-256 of the content. The file's format and the participants' names do not count."""
        content = self.rows.assign(
            participant=pd.factorize(self.rows["participant"])[0],
            sequence=_sequence_numbers(self.rows),
        )
        return hashlib.sha256(content.to_csv(index=False, lineterminator="\n").encode()).hexdigest()


def read_experiment(source: Path | bytes, factors: Factors = FACTORS) -> Experiment:
    """Read a CSV file or a workbook. A `UserError` gives the row and the cause, but no file."""
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise UserError(f"The experiment cannot be read: {error.strerror}.") from error
    table = read_table(data, file_columns(factors))
    if table.empty:
        raise UserError("The experiment has no rows under its header. Add one for each event.")

    rows = pd.DataFrame(
        {
            "participant": _labels(table["participant"]),
            "sequence": _labels(table["sequence"]),
            "event": _levels(table["event"], {name: name for name in EVENTS}),
            **{
                factor.column: _factor(table[factor.name], factor)
                for factor in factors.without(LIGHT_BEFORE)
            },
            "light_on": _levels(table["light_on"], _LIGHT_WORDS, "1 or 0 (on or off)"),
        }
    )
    rows = rows.iloc[_sequence_numbers(rows).argsort(kind="stable")]
    _check_events(rows)
    if factors.sees_lamp:  # A sequence with no `initial` row begins with the lamp off.
        sequences = rows.groupby(["participant", "sequence"])["light_on"]
        rows[LIGHT_BEFORE.column] = sequences.shift(fill_value=False).astype(bool)
    return Experiment(rows.reset_index(drop=True), factors)


def _sequence_numbers(rows: pd.DataFrame) -> "pd.Series[int]":
    return rows.groupby(["participant", "sequence"], sort=False).ngroup()


def _refuse_first(cells: "pd.Series[str]", bad: "pd.Series[bool]", expected: str) -> None:
    if bad.any():
        row = int(bad.index[bad][0])
        found = f"is {cells[row]!r}" if cells[row] else "is not filled in"
        raise UserError(f"row {row}: {cells.name} {found}. Write {expected}.")


def _labels(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Names, with p1 and P1 both as first spelled."""
    _refuse_first(cells, cells == "", "a name or a number in every row")
    return cells.groupby(cells.str.casefold()).transform("first")


def _levels(cells: "pd.Series[str]", words: Mapping[str, object], expected: str = "") -> pd.Series:
    levels = cells.str.casefold().map(words)
    _refuse_first(cells, levels.isna(), expected or f"one of {', '.join(words)}")
    return levels


def _factor(cells: "pd.Series[str]", factor: Factor) -> pd.Series:
    if factor == WORK_AREA:
        return _work_area_lux(cells)
    words = {word: factor.levels[position] for word, position in factor.spellings.items()}
    cells = cells.replace("", "none") if factor == LEAVE else cells
    return _levels(cells, words, "1 or 0" if factor.is_yes_or_no else "")


def _work_area_lux(cells: "pd.Series[str]") -> "pd.Series[float]":
    text = cells.str.casefold()
    numbers = read_numbers(text.str.replace(r"lu?x$", "", regex=True))
    lux = text.map(WORK_AREA_LUX).astype(float).fillna(numbers)
    expected = f"one of {', '.join(WORK_AREA_LUX)}, or a number of lux from 0 to 200000"
    _refuse_first(cells, ~lux.between(0, 200_000), expected)
    return lux


def _check_events(rows: pd.DataFrame) -> None:
    sequences = rows.groupby(["participant", "sequence"])["event"]
    before = sequences.shift(fill_value="")
    for row, name, previous, occupied, leave in zip(
        rows.index, rows["event"], before, rows["occupied"], rows["leave"], strict=True
    ):
        event = EVENTS[name]
        if previous not in event.follows:
            place = f"follow {previous}" if previous else "start a sequence"
            raise UserError(
                f"row {row}: the events are out of order: {name} cannot {place}. A sequence "
                "runs initial, arrival, any pairs of leave and return, then departure."
            )
        if occupied != event.occupied:
            raise UserError(
                f"row {row}: occupied is {occupied:d}, but the event {name} needs "
                f"{event.occupied:d}."
            )
        if leave not in event.leaves:
            raise UserError(
                f"row {row}: leave is {leave}, but the event {name} needs "
                f"{' or '.join(event.leaves)}."
            )
    undecided = sequences.transform("last") == "initial"
    if undecided.any():
        raise UserError(
            f"row {undecided.idxmax()}: no event follows initial in this sequence. Check the "
            "row's participant and sequence, or delete it."
        )
    if not rows["event"].isin(["leave", "departure"]).any():
        raise UserError("The experiment has no leave or departure. Add the events after arrival.")
