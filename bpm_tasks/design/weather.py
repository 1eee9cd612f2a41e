"""Diffuse daylight outdoors, from an EPW weather file."""

import io
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.text import decode
from bpm_tasks.design.year import DEFAULT_YEAR_BY_HOURS, Year

HEADER_ROWS = 8
MISSING_FROM_LUX, MISSING_FROM_W_M2 = 999_900, 9999
SKY_LUMENS_PER_WATT = 120
# An hour with this much diffuse radiation cannot be dark.
DAYLIT_W_M2 = 20
# Some converted files hold hundreds of lux, or nothing but zeros.
LEAST_LUMENS_PER_WATT = 10


class Sky(NamedTuple):
    diffuse_lux: Floats
    estimated_hours: int  # from the radiation, where the file has no usable illuminance


def read_sky(content: bytes) -> Sky:
    hours = _read_epw(content)
    lux, w_m2 = (
        pd.to_numeric(hours[name], errors="coerce").to_numpy(np.float64)
        for name in ("diffuse_horizontal_illum", "dhi")
    )
    has_radiation = (w_m2 >= 0) & (w_m2 < MISSING_FROM_W_M2)
    too_dark = has_radiation & (w_m2 >= DAYLIT_W_M2) & (lux < LEAST_LUMENS_PER_WATT * w_m2)
    has_lux = (lux >= 0) & (lux < MISSING_FROM_LUX) & ~too_dark
    if (unknown := ~has_lux & ~has_radiation).any():
        raise UserError(
            f"row {HEADER_ROWS + 1 + unknown.argmax()}: the diffuse illuminance and the diffuse "
            "radiation are both missing. Fill one in, or use another weather file."
        )
    diffuse_lux = np.where(has_lux, lux, SKY_LUMENS_PER_WATT * w_m2)
    if not diffuse_lux.any():
        raise UserError("There is no diffuse light in any hour. Use another weather file.")
    return Sky(diffuse_lux, int((~has_lux).sum()))


def _read_epw(content: bytes) -> pd.DataFrame:
    from pvlib.iotools import read_epw

    text = decode(content) or ""
    try:
        hours: pd.DataFrame = read_epw(io.StringIO(text, newline=None))[0]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        cause = str(error).partition("\n")[0][:120]
        raise UserError(
            f"This cannot be read as an EPW weather file ({cause}). "
            "For work-area lux values, leave out --daylight-factor."
        ) from None
    if len(hours) not in DEFAULT_YEAR_BY_HOURS:
        raise UserError(f"There are {len(hours):,} rows of weather. A year needs 8,760 or 8,784.")
    due = Year.lasting(len(hours), "UTC").hour_starts
    wrong = hours[["month", "day", "hour"]].to_numpy() != np.c_[due.month, due.day, due.hour + 1]
    if wrong.any():
        row = HEADER_ROWS + 1 + wrong.any(axis=1).argmax()
        raise UserError(f"row {row}: the hour is out of order. Sort the hours from 1 January.")
    return hours
