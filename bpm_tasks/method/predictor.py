"""An updated BPM's network, on NumPy.

Each registered model carries a copy of this file.
"""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._util.arrays import Floats
from .contexts import Contexts
from .factors import LEAVE, PAPER_FACTORS, SITUATIONS, Factors
from .table import expit

# Of the npz files of networks and synthetic datasets. Format 1 has neither this nor its factors.
FORMAT = 2


class NewerFormatError(ValueError):
    """A file that only a newer release can read."""


def file_header(factors: Factors) -> dict[str, Any]:
    return {"format": FORMAT, "factors": factors.to_json()}


def stored_factors(saved: Mapping[str, Any]) -> Factors:
    if "format" not in saved:
        return PAPER_FACTORS
    if saved["format"] > FORMAT:
        raise NewerFormatError(
            f"A newer release stored this model (format {saved['format']}). Upgrade bpm too."
        )
    return Factors.from_json(str(saved["factors"]))


def raw_features(contexts: Contexts, scale: "LuxScale") -> Floats:
    """The factors' `features` before normalisation: indicators, then lux on its scale."""
    situations = np.array(
        [[occupied, *(leave == level for level in LEAVE.levels)] for occupied, leave in SITUATIONS]
    )
    indicators = [
        codes if condition.is_yes_or_no else np.eye(len(condition.levels))[codes]
        for condition, codes in zip(contexts.factors.conditions, contexts.conditions, strict=True)
    ]
    return np.column_stack([situations[contexts.situation], *indicators, scale.of(contexts.lux)])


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

    factors: Factors
    mean: Floats
    deviation: Floats
    scale: LuxScale

    def encode(self, contexts: Contexts) -> Floats:
        """One row of normalised features for each context. Every condition must be known."""
        return (raw_features(contexts, self.scale) - self.mean) / self.deviation


@dataclass(frozen=True, eq=False)
class Network:
    """ReLU layers and a sigmoid output. `weights` is kernel, bias, kernel, ..., as in Keras."""

    weights: tuple[NDArray[np.float32], ...]
    encoding: Encoding

    @property
    def factors(self) -> Factors:
        return self.encoding.factors

    def predict(self, contexts: pd.DataFrame) -> Floats:
        """The chance that the light is on, for each row of the factors' columns."""
        return Contexts.from_frame(contexts, self.factors).evaluate(self.chance)

    def to_bytes(self) -> bytes:
        """The network as an npz archive."""
        buffer = io.BytesIO()
        arrays = vars(self.encoding) | file_header(self.factors)
        np.savez(buffer, *self.weights, allow_pickle=False, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            factors = stored_factors(saved)
            weights = tuple(saved[name] for name in saved.files if name.startswith("arr_"))
            scale = LuxScale(float(saved["scale"][0]), bool(saved["scale"][1]))
            encoding = Encoding(factors, saved["mean"], saved["deviation"], scale)
        return cls(weights, encoding)

    @cached_property
    def _curves(self) -> dict[tuple[int, ...], tuple[Floats, Floats]]:
        return {}

    def chance(self, levels: tuple[int, ...], lux: Floats) -> Floats:
        if levels not in self._curves:
            self._curves[levels] = self._trace(levels)
        logit = np.interp(self.encoding.scale.of(lux), *self._curves[levels])
        return expit(logit)

    def _trace(self, levels: tuple[int, ...]) -> tuple[Floats, Floats]:
        """The corners of the logit as a function of scaled lux, the other factors being fixed.

        A ReLU network is piecewise linear, with a corner wherever a neuron crosses zero. So
        interpolating between the corners is exact, and a row costs one look-up.
        """
        ends = Contexts.alike(self.factors, levels, np.array([0, self.encoding.scale.max_lux]))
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
