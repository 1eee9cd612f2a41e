"""Diffuse daylight outdoors, from an EPW weather file."""

import re
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import is_number
from bpm_tasks.design.daylight.cells import Cells
from bpm_tasks.design.daylight.timeline import calendar_clock, dated_timeline

# Places from 0 in the EPW data dictionary. Files differ in how many fields follow these.
MONTH, DAY, HOUR, DIFFUSE_W_M2, DIFFUSE_LUX = 1, 2, 3, 15, 18
MISSING_FROM_LUX, MISSING_FROM_W_M2 = 999_900, 9999
SKY_LUMENS_PER_WATT = 120
# An hour with this much diffuse radiation cannot be dark.
DAYLIT_W_M2 = 20
# Some converted files hold hundreds of lux, or nothing but zeros.
LEAST_LUMENS_PER_WATT = 10


class Sky(NamedTuple):
    diffuse_lux: Floats
    estimated_hours: int  # from the radiation, where the file has no usable illuminance
    notes: tuple[str, ...]


def is_epw(text: str) -> bool:
    """A table of lux may have a line for its location too, but not the headers that follow."""
    headers = r'(?ims)^\W*LOCATION"?\s*[,;\t|].*^\W*(?:DATA PERIODS|DESIGN CONDITIONS|COMMENTS)'
    return bool(re.search(headers, text[:20_000].replace("\r", "\n")))


def read_sky(cells: Cells) -> Sky:
    rows = np.arange(cells.shape[0])
    rows = rows[[is_number(year) for year in cells.column(rows, 0)]]
    if len(rows) < 2:
        raise UserError("There are no rows of weather under the header. Use another weather file.")
    month, day, hour, w_m2, lux = (
        cells.numbers(rows, field, f"field {field + 1}")
        for field in (MONTH, DAY, HOUR, DIFFUSE_W_M2, DIFFUSE_LUX)
    )

    def describe(step: int) -> str:
        when = f"month {month[step]:g}, day {day[step]:g}, hour {hour[step]:g}"
        return f"{cells.where(rows[step], 0)} ({when})"

    timeline = dated_timeline(calendar_clock(month, day, hour), describe)
    has_radiation = (w_m2 >= 0) & (w_m2 < MISSING_FROM_W_M2)
    too_dark = has_radiation & (w_m2 >= DAYLIT_W_M2) & (lux < LEAST_LUMENS_PER_WATT * w_m2)
    has_lux = (lux >= 0) & (lux < MISSING_FROM_LUX) & ~too_dark
    if (unknown := ~has_lux & ~has_radiation).any():
        raise UserError(
            f"{cells.where(rows[unknown.argmax()], 0)}: the diffuse illuminance and the diffuse "
            "radiation are both missing. Fill one in, or use another weather file."
        )
    diffuse_lux = timeline.hourly(np.where(has_lux, lux, SKY_LUMENS_PER_WATT * w_m2))
    if not diffuse_lux.any():
        raise UserError("There is no diffuse light in any hour. Use another weather file.")
    estimated_hours = np.count_nonzero(timeline.hourly((~has_lux).astype(np.float64)))
    return Sky(diffuse_lux, int(estimated_hours), timeline.notes)
