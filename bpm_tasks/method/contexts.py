"""Contexts: the factors' values at some events, checked and held as arrays.

Each registered model carries a copy of this file.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._util.arrays import Codes, Flags, Floats
from .factors import (
    BLANK_WORDS,
    ENTRY,
    LEAVE,
    OCCUPIED,
    SITUATIONS,
    WORK_AREA,
    Factor,
    Factors,
    plain_level,
)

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
        occupied, leave = level_codes(frame, OCCUPIED) == 1, level_codes(frame, LEAVE)
        _refuse_first(frame[LEAVE.column], occupied & (leave > 0), "none where occupied is true")
        conditions = _stacked([level_codes(frame, each) for each in factors.conditions], len(frame))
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

    @classmethod
    def alike(cls, factors: Factors, levels: tuple[int, ...], lux: Floats) -> Self:
        """These illuminances, all in one situation and at one level of each condition."""
        codes = np.repeat(np.array(levels)[:, None], len(lux), axis=1)
        return cls(factors, codes[0], codes[1:], lux)

    def codes(self, condition: Factor) -> Codes:
        return np.asarray(self.conditions[self.factors.conditions.index(condition)])

    def factors_with_shares_of(self, condition: Factor) -> Factors:
        """The factors, with this one's levels weighted by how often they occur in these rows."""
        counts = np.full((len(SITUATIONS), len(condition.levels) + 1), 0.5)
        np.add.at(counts, (self.situation, self.codes(condition)), 1)
        shares = counts[:, :-1] / counts[:, :-1].sum(axis=1, keepdims=True)
        weighted = replace(condition, shares=tuple(map(tuple, shares.tolist())))
        return Factors(tuple(weighted if c == condition else c for c in self.factors.conditions))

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

    def rows(self, which: slice | Flags) -> Self:
        kept = self.situation[which], self.conditions[:, which], self.lux[which]
        return type(self)(self.factors, *kept)

    def followed_by(self, other: Self) -> Self:
        pairs = zip(self.arrays, other.arrays, strict=True)
        return type(self)(self.factors, *(np.concatenate(pair, axis=-1) for pair in pairs))

    def evaluate(self, curve: Curve) -> Floats:
        """The curve's value for each row, averaged over the levels of an unknown condition."""
        result = np.zeros(len(self.lux))
        for (situation, *codes), rows in self._groups():
            pairs = zip(self.factors.conditions, codes, strict=True)
            options = [_possible_levels(condition, code, situation) for condition, code in pairs]
            lux, total = self.lux[rows], np.zeros(len(rows))
            for combination in itertools.product(*options):
                levels = situation, *(level for level, _ in combination)
                total += math.prod(share for _, share in combination) * curve(levels, lux)
            result[rows] = total
        return result

    def _groups(self) -> Iterator[tuple[list[int], Codes]]:
        """Each combination of situation and codes that occurs, with its rows."""
        shape = len(SITUATIONS), *(count + 1 for count in self.factors.level_counts)
        groups = np.ravel_multi_index((self.situation, *self.conditions), shape)
        # NumPy sorts small integers in linear time.
        order = np.argsort(groups.astype(np.min_scalar_type(math.prod(shape))), kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            if len(rows):
                yield [int(code) for code in np.unravel_index(groups[rows[0]], shape)], rows


def _possible_levels(condition: Factor, code: int, situation: int) -> list[tuple[int, float]]:
    """Each level that a code may stand for, with its weight."""
    count = len(condition.levels)
    if code < count:
        return [(code, 1)]
    return list(enumerate(condition.shares[situation] if condition.shares else [1 / count] * count))


def _stacked(conditions: Sequence[Codes], rows: int) -> Codes:
    return np.array(conditions, np.intp).reshape(len(conditions), rows)


def level_codes(frame: pd.DataFrame, factor: Factor) -> Codes:
    """The position of each row's level, or one past the last where it is unknown."""
    unknown, words, expected = len(factor.levels), factor.spellings, factor.choices
    if factor.column not in frame:
        return np.full(len(frame), unknown)
    if factor.optional:
        words, expected = dict.fromkeys(BLANK_WORDS, unknown) | words, f"{expected}, or nothing"
    # Only the distinct values are read as text. A missing cell has code -1: the "" at the end.
    distinct_at, distinct = pd.factorize(frame[factor.column])
    known = [words.get(plain_level(value), -1) for value in (*distinct, "")]
    codes: Codes = np.array(known, dtype=np.intp)[distinct_at]
    _refuse_first(frame[factor.column], codes < 0, expected)
    return codes


def _refuse_first(cells: "pd.Series[Any]", bad: Flags, expected: str) -> None:
    if bad.any():
        at = int(bad.argmax())
        value = cells.iloc[at]
        found = "missing" if pd.isna(value) or not str(value).strip() else f"'{value}'"
        raise ContextError(f"row {cells.index[at]}: {cells.name} is {found}. Write {expected}.")
