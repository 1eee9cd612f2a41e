"""Reads and checks an experiment: one row for each event of each sequence."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.names import suggest
from bpm_tasks._util.tables import read_numbers, read_table
from bpm_tasks.method.experiment.own_factors import check_combinations, own_factor
from bpm_tasks.method.experiment.vocabulary import EVENTS, MOST_LUX, WORK_AREA_LUX, file_columns
from bpm_tasks.method.factors import (
    BLANK_WORDS,
    FACTORS,
    LEAVE,
    LIGHT_BEFORE,
    OCCUPIED,
    OUTDOOR,
    WORK_AREA,
    Factor,
    Factors,
    plain_level,
)

_LIGHT_WORDS = {word: bool(lit) for word, lit in LIGHT_BEFORE.spellings.items()}
# The event says whether the room is occupied, and only a leave has a length.
_OPTIONAL_COLUMNS = (OCCUPIED.name, LEAVE.name, OUTDOOR.name)


@dataclass(frozen=True)
class LeftOut:
    """What the file holds and the models do not use."""

    unused_columns: tuple[str, ...] = ()
    blank_rows: tuple[int, ...] = ()  # The file's rows with no `light_on`.
    answers_after_blank: int = 0  # The lamp's state before them is unknown.


@dataclass(frozen=True, eq=False)
class Experiment:
    """The context-aware design-specific data.

    `rows` has participant, sequence, event, a column for each of the `factors`, and
    light_on (the state after the event), with each sequence's rows together and in order.
    Every value is known: the rows that are `left_out` are not among them.
    """

    rows: pd.DataFrame
    factors: Factors
    left_out: LeftOut = LeftOut()

    @property
    def summary(self) -> dict[str, Any]:
        """For the status: how many answers are used, and what is left out."""
        at_entry = self.rows.query("event != 'initial'")["occupied"]
        return {"answers": len(at_entry), "exits": int((~at_entry).sum()), **asdict(self.left_out)}

    @property
    def digest(self) -> str:
        """SHA-256 of the content. The file's format and the participants' names do not count."""
        content = self.rows.assign(
            participant=pd.factorize(self.rows["participant"])[0],
            sequence=_sequence_numbers(self.rows),
        )
        return hashlib.sha256(content.to_csv(index=False, lineterminator="\n").encode()).hexdigest()


def read_experiment(
    source: Path | bytes, factors: Factors = FACTORS, own_names: Sequence[str] = ()
) -> Experiment:
    """Read a CSV file or a workbook. A `UserError` gives the row and the cause, but no file.

    The columns in `own_names` become further factors, with the levels that the file has.
    """
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise UserError(f"The experiment cannot be read: {error.strerror}.") from error
    columns = file_columns(factors)
    required = [name for name in columns if name not in _OPTIONAL_COLUMNS]
    table = read_table(data, required, [*_OPTIONAL_COLUMNS, *own_names])
    if table.empty:
        raise UserError("The experiment has no rows under its header. Add one for each event.")
    unused = tuple(name for name in table.columns if name not in (*columns, *own_names))
    if missing := [name for name in own_names if name not in table]:
        raise UserError(
            f"`factors` lists {missing[0]!r}, but the header has no such column. "
            + suggest(missing[0], list(table.columns))
        )
    if OUTDOOR.name not in table or _is_blank(table[OUTDOOR.name]).all():
        factors = factors.without(OUTDOOR)

    all_rows = _events(table, factors)
    rows = _answered(all_rows, factors)
    own = _add_own_factors(rows, table, own_names)
    blank_rows = tuple(sorted(all_rows.index[all_rows["light_on"].isna()].tolist()))
    answers = all_rows.query("event != 'initial'")["light_on"].count()
    return Experiment(
        rows.reset_index(drop=True),
        Factors((*factors.conditions, *own)),
        LeftOut(unused, blank_rows, int(answers - (rows["event"] != "initial").sum())),
    )


def _events(table: pd.DataFrame, factors: Factors) -> pd.DataFrame:
    """Every row, checked and in its sequence's order. A blank answer is missing."""
    event = _levels(table["event"], {name: name for name in EVENTS})
    if OCCUPIED.name not in table:
        table = table.assign(occupied=event.map(lambda name: str(EVENTS[name].occupied)))
    if LEAVE.name not in table:
        table = table.assign(leave="")
    answers = table["light_on"][~_is_blank(table["light_on"])]
    rows = pd.DataFrame(
        {
            "participant": _labels(table["participant"]),
            "sequence": _labels(table["sequence"]),
            "event": event,
            **{
                factor.column: _factor(table[factor.name], factor)
                for factor in factors.without(LIGHT_BEFORE)
            },
        }
    )
    rows["light_on"] = _levels(answers, _LIGHT_WORDS, "1 or 0 (on or off)").astype("boolean")
    rows = rows.iloc[_sequence_numbers(rows).argsort(kind="stable")]
    _check_events(rows)
    return rows


def _answered(rows: pd.DataFrame, factors: Factors) -> pd.DataFrame:
    """Without the blank answers, and without the answers whose previous state a blank hides."""
    if rows.query("event != 'initial'")["light_on"].isna().all():
        raise UserError(
            "The experiment has no answers: light_on is not filled in. Write the light's state "
            "after each event: 1 or 0 (on or off)."
        )
    states = ["light_on"]
    if factors.sees_lamp:  # A sequence with no `initial` row begins with the lamp off.
        before = rows.groupby(["participant", "sequence"])["light_on"].shift(fill_value=False)
        rows = rows.assign(**{LIGHT_BEFORE.column: before})
        states.append(LIGHT_BEFORE.column)
    rows = rows.dropna(subset=states).astype(dict.fromkeys(states, bool))
    rows = rows[rows.groupby(["participant", "sequence"])["event"].transform("last") != "initial"]
    if rows.empty:
        raise UserError(
            "Every answer follows a blank light_on, so the lamp's state before it is unknown. "
            "Fill in the `initial` rows, or delete them if the lamp began unlit."
        )
    if not factors.sees_lamp and rows.query("event != 'initial'")["occupied"].nunique() < 2:
        raise UserError(
            "The paper's preset needs answers at an entry, and at a leave or departure. Add "
            "those events, or use the default method."
        )
    return rows


def _add_own_factors(rows: pd.DataFrame, table: pd.DataFrame, names: Sequence[str]) -> list[Factor]:
    own = []
    for name in names:
        cells = table.loc[rows.index[rows["event"] != "initial"], name]
        _refuse_first(cells, _is_blank(cells), "its level in every row that has an answer")
        own.append(factor := own_factor(name, cells.unique()))
        # Nothing is decided in an `initial` row, so it takes the level of the row after it.
        rows[name] = _factor(cells.reindex(rows.index).bfill(), factor)
    check_combinations(own)
    return own


def _is_blank(cells: pd.Series[str]) -> pd.Series[bool]:
    return cells.str.casefold().isin(BLANK_WORDS)


def _sequence_numbers(rows: pd.DataFrame) -> pd.Series[int]:
    return rows.groupby(["participant", "sequence"], sort=False).ngroup()


def _refuse_first(cells: pd.Series[str], bad: pd.Series[bool], expected: str) -> None:
    if bad.any():
        row = int(bad.index[bad][0])
        found = f"is {cells[row]!r}" if cells[row] else "is not filled in"
        raise UserError(f"row {row}: {cells.name} {found}. Write {expected}.")


def _labels(cells: pd.Series[str]) -> pd.Series[str]:
    """Names, with p1 and P1 both as first spelled."""
    _refuse_first(cells, cells == "", "a name or a number in every row")
    return cells.groupby(cells.str.casefold()).transform("first")


def _levels(cells: pd.Series[str], words: Mapping[str, object], expected: str = "") -> pd.Series:
    levels = cells.map(plain_level).map(words)
    _refuse_first(cells, levels.isna(), expected or f"one of {', '.join(words)}")
    return levels


def _factor(cells: pd.Series[str], factor: Factor) -> pd.Series:
    if factor == WORK_AREA:
        return _work_area_lux(cells)
    words = {word: factor.levels[position] for word, position in factor.spellings.items()}
    cells = cells.replace("", "none") if factor == LEAVE else cells
    return _levels(cells, words, "1 or 0" if factor.is_yes_or_no else "")


def _work_area_lux(cells: pd.Series[str]) -> pd.Series[float]:
    text = cells.str.casefold()
    numbers = read_numbers(text.str.replace(r"lu?x$", "", regex=True))
    lux = text.map(WORK_AREA_LUX).astype(float).fillna(numbers)
    expected = f"one of {', '.join(WORK_AREA_LUX)}, or a number of lux from 0 to {MOST_LUX}"
    _refuse_first(cells, ~lux.between(0, MOST_LUX), expected)
    # Among whole numbers, 1.500 is more likely a spreadsheet's 1500 than one and a half.
    may_be_thousands = text.str.fullmatch(r"[1-9][0-9]?\.[0-9]{2}0\s*(lu?x)?")
    if not text[~may_be_thousands].str.contains("[.,]").any():
        _refuse_first(cells, may_be_thousands, "it without the point, if that marks thousands")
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
                "runs initial, arrival, any pairs of leave and return, then departure. It may "
                "end early, and each arrival needs a sequence of its own."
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
