"""Contexts: the factors' values at some events, checked and held as arrays.

Each registered model carries a copy of this file.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._util.arrays import Codes, Flags, Floats
from .factors import ENTRY, LEAVE, OCCUPIED, SITUATIONS, WORK_AREA, Factor, Factors

_BLANK_WORDS = ("", "nan", "na", "n/a", "null")

# The chance at each illuminance, given the position of the situation and of each condition's level.
Curve = Callable[[tuple[int, ...], Floats], Floats]


class ContextError(ValueError):
    """A context that cannot be predicted. The message names the column, the value and the row."""


@dataclass(frozen=True, eq=False)
class Contexts:
    factors: Factors
    situation: Codes  # Positions in `SITUATIONS`.
    conditions: Codes  # [condition, row]. One past a condition's last level means unknown.
    lux: Floats

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, factors: Factors) -> Self:
        """Check a user's table. Errors name a row by its label in the index."""
        required = [factor.column for factor in factors if not factor.optional]
        if missing := [column for column in required if column not in frame]:
            optional = ", ".join(factor.column for factor in factors if factor.optional)
            raise ContextError(
                f"The column {missing[0]} is missing. A context has {', '.join(required)}"
                + (f" and, if known, {optional}." if optional else ".")
            )
        occupied, leave = _codes(frame, OCCUPIED) == 1, _codes(frame, LEAVE)
        _refuse_first(frame[LEAVE.column], occupied & (leave > 0), "none where occupied is true")
        conditions = _stacked([_codes(frame, each) for each in factors.conditions], len(frame))
        written = frame[WORK_AREA.column]
        lux = pd.to_numeric(written, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        _refuse_first(written, ~np.isfinite(lux) | (lux < 0), "a number of lux, 0 or more")
        return cls(factors, np.where(occupied, ENTRY, leave), conditions, lux)

    @classmethod
    def at_random(cls, factors: Factors, lux: Floats, rng: np.random.Generator) -> Self:
        """These illuminances, with the other factors drawn at random."""
        situation = rng.integers(len(SITUATIONS), size=len(lux))
        conditions = [rng.integers(count, size=len(lux)) for count in factors.level_counts]
        return cls(factors, situation, _stacked(conditions, len(lux)), lux)

    def to_frame(self) -> pd.DataFrame:
        """The contexts in the columns that a user writes."""
        frame = pd.DataFrame(SITUATIONS, columns=[OCCUPIED.column, LEAVE.column])
        frame = frame.iloc[self.situation].reset_index(drop=True)
        for condition, codes in zip(self.factors.conditions, self.conditions, strict=True):
            frame[condition.column] = np.array([*condition.levels, None])[codes]
        frame[WORK_AREA.column] = self.lux
        return frame

    @property
    def arrays(self) -> tuple[Codes, Codes, Floats]:
        return self.situation, self.conditions, self.lux

    def first(self, count: int) -> Self:
        kept = self.situation[:count], self.conditions[:, :count], self.lux[:count]
        return type(self)(self.factors, *kept)

    def followed_by(self, other: Self) -> Self:
        pairs = zip(self.arrays, other.arrays, strict=True)
        return type(self)(self.factors, *(np.concatenate(pair, axis=-1) for pair in pairs))

    def evaluate(self, curve: Curve) -> Floats:
        """The curve's value for each row, averaged over the levels of an unknown condition."""
        counts = self.factors.level_counts
        shape = len(SITUATIONS), *(count + 1 for count in counts)
        groups = np.ravel_multi_index((self.situation, *self.conditions), shape)
        # NumPy sorts small integers in linear time.
        order = np.argsort(groups.astype(np.min_scalar_type(np.prod(shape))), kind="stable")
        result = np.empty(len(self.lux))
        for rows in (
            np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else ()
        ):
            situation, *codes = map(int, np.unravel_index(groups[rows[0]], shape))
            levels = [
                range(n) if code == n else [code] for code, n in zip(codes, counts, strict=True)
            ]
            lux = self.lux[rows]
            curves = [curve(each, lux) for each in itertools.product([situation], *levels)]
            result[rows] = np.mean(curves, axis=0)
        return result


def _stacked(conditions: Sequence[Codes], rows: int) -> Codes:
    return np.array(conditions, np.intp).reshape(len(conditions), rows)


def _codes(frame: pd.DataFrame, factor: Factor) -> Codes:
    unknown, words, expected = len(factor.levels), factor.spellings, factor.choices
    if factor.column not in frame:
        return np.full(len(frame), unknown)
    if factor.optional:
        words, expected = dict.fromkeys(_BLANK_WORDS, unknown) | words, f"{expected}, or nothing"
    # Only the distinct values are read as text. A missing cell has code -1: the "" at the end.
    distinct_at, distinct = pd.factorize(frame[factor.column])
    known = [words.get(str(value).strip().casefold(), -1) for value in (*distinct, "")]
    codes: Codes = np.array(known, dtype=np.intp)[distinct_at]
    _refuse_first(frame[factor.column], codes < 0, expected)
    return codes


def _refuse_first(cells: "pd.Series[Any]", bad: Flags, expected: str) -> None:
    if bad.any():
        at = int(bad.argmax())
        value = cells.iloc[at]
        found = "missing" if pd.isna(value) or not str(value).strip() else f"'{value}'"
        raise ContextError(f"row {cells.index[at]}: {cells.name} is {found}. Write {expected}.")
