"""An updated BPM's network, on NumPy.

This file is copied into each registered model, so it imports nothing else from the package.
"""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

LEAVES = ("none", "short", "long")
OUTDOORS = ("dark", "normal", "bright")
# The pairs of occupied and leave that can occur: departure, short leave, long leave, entry.
SITUATIONS = ((False, "none"), (False, "short"), (False, "long"), (True, "none"))
FEATURES = ("occupied", *(f"leave_{x}" for x in LEAVES), *(f"outdoor_{x}" for x in OUTDOORS), "lux")
TRUTH_WORDS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "t", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "f", "n"), False),
}
UNKNOWN_OUTDOOR = len(OUTDOORS)
_ENTRY = SITUATIONS.index((True, "none"))
_BLANK_WORDS = ("", "nan", "na", "n/a", "null")


class ContextError(ValueError):
    """A context that cannot be predicted. The message names the column, the value and the row."""


class Contexts(NamedTuple):
    """Checked contexts: positions in `SITUATIONS` and `OUTDOORS`, and the work area's lux."""

    situation: Codes
    outdoor: Codes
    lux: Floats

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Check a user's table. Errors name a row by its label in the index."""
        for column in ("occupied", "leave", "work_area_lux"):
            if column not in frame:
                raise ContextError(
                    f"The column {column} is missing. A context has occupied, leave, "
                    "work_area_lux and, if known, outdoor."
                )
        occupied = _codes(frame["occupied"], TRUTH_WORDS, "true or false (1 or 0)") == 1
        leave = _codes(frame["leave"], _positions(LEAVES), "none, short or long")
        _refuse_first(frame["leave"], occupied & (leave > 0), "none where occupied is true")
        outdoor = np.full(len(frame), UNKNOWN_OUTDOOR)
        if "outdoor" in frame:
            words = _positions(OUTDOORS) | dict.fromkeys(_BLANK_WORDS, UNKNOWN_OUTDOOR)
            outdoor = _codes(frame["outdoor"], words, "dark, normal or bright, or nothing")
        lux = pd.to_numeric(frame["work_area_lux"], errors="coerce").to_numpy(
            np.float64, na_value=np.nan
        )
        bad_lux = ~np.isfinite(lux) | (lux < 0)
        _refuse_first(frame["work_area_lux"], bad_lux, "a number of lux, 0 or more")
        return cls(np.where(occupied, _ENTRY, leave), outdoor, lux)

    def to_frame(self) -> pd.DataFrame:
        """The contexts in the columns that a user writes."""
        frame = pd.DataFrame(SITUATIONS, columns=["occupied", "leave"]).iloc[self.situation]
        outdoor = np.array([*OUTDOORS, None])[self.outdoor]
        return frame.reset_index(drop=True).assign(outdoor=outdoor, work_area_lux=self.lux)

    def evaluate(self, curve: Callable[[int, int, Floats], Floats]) -> Floats:
        """`curve(situation, outdoor, lux)` for each row, averaged over an unknown outdoor level."""
        result = np.empty(len(self.lux))
        groups = (self.situation * (UNKNOWN_OUTDOOR + 1) + self.outdoor).astype(np.uint8)
        for group in np.flatnonzero(np.bincount(groups)).tolist():
            situation, outdoor = divmod(group, UNKNOWN_OUTDOOR + 1)
            levels = range(len(OUTDOORS)) if outdoor == UNKNOWN_OUTDOOR else [outdoor]
            rows = np.flatnonzero(groups == group)
            lux = self.lux[rows]
            result[rows] = np.mean([curve(situation, level, lux) for level in levels], axis=0)
        return result


def raw_features(contexts: Contexts, scale: "LuxScale") -> Floats:
    """The `FEATURES` before normalisation: indicators, then lux on its scale."""
    situations = np.array(
        [[occupied, *(leave == x for x in LEAVES)] for occupied, leave in SITUATIONS]
    )
    outdoors = np.eye(len(OUTDOORS))
    lux = scale.of(contexts.lux)
    return np.column_stack([situations[contexts.situation], outdoors[contexts.outdoor], lux])


class LuxScale(NamedTuple):
    """Lux as it is or as ln(1 + lux), held above `max_lux`."""

    max_lux: float
    logarithmic: bool

    def of(self, lux: Floats) -> Floats:
        held = np.minimum(lux, self.max_lux)
        return np.log1p(held) if self.logarithmic else held


@dataclass(frozen=True, eq=False)
class Encoding:
    """How a context becomes the network's input."""

    mean: Floats
    deviation: Floats
    scale: LuxScale

    def encode(self, contexts: Contexts) -> Floats:
        """One row of normalised `FEATURES` for each context. The outdoor level must be known."""
        return (raw_features(contexts, self.scale) - self.mean) / self.deviation


@dataclass(frozen=True, eq=False)
class Network:
    """ReLU layers and a sigmoid output. `weights` is kernel, bias, kernel, ..., as in Keras."""

    weights: tuple[NDArray[np.float32], ...]
    encoding: Encoding

    def predict(self, contexts: pd.DataFrame) -> Floats:
        """The chance that the light is on, for each row of occupied, leave, outdoor and lux."""
        return Contexts.from_frame(contexts).evaluate(self._chance)

    def to_bytes(self) -> bytes:
        """The network as an npz archive."""
        buffer = io.BytesIO()
        np.savez(buffer, *self.weights, allow_pickle=False, **vars(self.encoding))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            weights = tuple(saved[name] for name in saved.files if name.startswith("arr_"))
            scale = LuxScale(float(saved["scale"][0]), bool(saved["scale"][1]))
            encoding = Encoding(saved["mean"], saved["deviation"], scale)
        return cls(weights, encoding)

    @cached_property
    def _curves(self) -> dict[tuple[int, int], tuple[Floats, Floats]]:
        return {}

    def _chance(self, situation: int, outdoor: int, lux: Floats) -> Floats:
        if (situation, outdoor) not in self._curves:
            self._curves[situation, outdoor] = self._trace(situation, outdoor)
        logit = np.interp(self.encoding.scale.of(lux), *self._curves[situation, outdoor])
        return 0.5 + 0.5 * np.tanh(logit / 2)

    def _trace(self, situation: int, outdoor: int) -> tuple[Floats, Floats]:
        """The corners of the logit as a function of scaled lux, the other factors being fixed.

        A ReLU network is piecewise linear, with a corner wherever a neuron crosses zero. So
        interpolating between the corners is exact, and a row costs one look-up.
        """
        ends = Contexts(
            np.full(2, situation), np.full(2, outdoor), np.array([0, self.encoding.scale.max_lux])
        )
        corners = self.encoding.scale.of(ends.lux)
        values: Floats = self.encoding.encode(ends) @ self.weights[0] + self.weights[1]
        for kernel, bias in zip(self.weights[2::2], self.weights[3::2], strict=True):
            piece, neuron = np.nonzero(values[:-1] * values[1:] < 0)
            left, right = values[piece, neuron], values[piece + 1, neuron]
            positions = np.union1d(np.arange(len(corners)), piece + left / (left - right))
            corners, values = _between(corners, positions), _between(values, positions)
            values = np.asarray(np.maximum(values, 0) @ kernel + bias, np.float64)
        return corners, values[:, 0]


def _between(rows: Floats, positions: NDArray[Any]) -> Floats:
    """The rows at fractional positions."""
    below = np.minimum(positions.astype(np.intp), len(rows) - 2)
    between: Floats = rows[below] + ((positions - below) * np.diff(rows, axis=0)[below].T).T
    return between


def _positions(levels: tuple[str, ...]) -> dict[str, int]:
    return {level: position for position, level in enumerate(levels)}


def _codes(cells: "pd.Series[Any]", words: Mapping[str, int], expected: str) -> Codes:
    # Only the distinct values are read as text. A missing cell has code -1: the "" at the end.
    distinct_at, distinct = pd.factorize(cells)
    known = [words.get(str(value).strip().casefold(), -1) for value in (*distinct, "")]
    codes: Codes = np.array(known, dtype=np.intp)[distinct_at]
    _refuse_first(cells, codes < 0, expected)
    return codes


def _refuse_first(cells: "pd.Series[Any]", bad: NDArray[np.bool_], expected: str) -> None:
    if bad.any():
        at = int(bad.argmax())
        value = cells.iloc[at]
        found = "missing" if pd.isna(value) or not str(value).strip() else f"'{value}'"
        raise ContextError(f"row {cells.index[at]}: {cells.name} is {found}. Write {expected}.")
