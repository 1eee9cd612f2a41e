"""Sensors from a matrix of numbers with no headings and no dates."""

import io
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight.honeybee import SunUpHours, step_counts, timeline_by_count
from bpm_tasks.design.daylight.sensors import Sensors, checked_lux

NUMPY_START = b"\x93NUMPY"
# Radiance's 179 lm/W, shared among red, green and blue as the eye weighs them.
_LUX_PER_RGB = np.array([47.4, 119.9, 11.6])

Matrix = NDArray[Any]  # Rows, columns and channels: one of lux, or three of Radiance's RGB.


def read_array(content: bytes) -> Matrix:
    try:
        array: Matrix = np.load(io.BytesIO(content), allow_pickle=False)
    except ValueError, EOFError, SyntaxError, TokenError, MemoryError:
        raise UserError(
            "The NumPy array is cut short, or holds more than numbers. Save it again."
        ) from None
    array = np.atleast_3d(array)
    if array.dtype.kind not in "fiu" or array.shape[2:] not in ((1,), (3,)) or not array.size:
        raise UserError("The NumPy array must hold numbers, with a row for each sensor.")
    return array


def matrix_sensors(kind: str, matrix: Matrix, sun_up: SunUpHours | None) -> Sensors:
    rows, columns, channels = matrix.shape
    counts = step_counts(sun_up)
    if columns not in counts and (rows in counts or rows > columns):
        matrix = matrix.swapaxes(0, 1)
    timeline = timeline_by_count(matrix.shape[1], sun_up, "each sensor holds")
    weights = _LUX_PER_RGB if channels == 3 else np.ones(1)
    notes = ["Converted Radiance's red, green and blue to lux."] if channels == 3 else []

    def hourly_lux(place: int) -> Floats:
        with np.errstate(all="ignore"):
            lux = matrix[place] @ weights
        return timeline.hourly(
            checked_lux(
                lux, lambda at: f"sensor {place + 1}, value {at + 1}: the daylight is {lux[at]:g}"
            )
        )

    return Sensors(kind, [()] * len(matrix), hourly_lux, [*notes, *timeline.notes])
