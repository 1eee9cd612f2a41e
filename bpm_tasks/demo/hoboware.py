"""Writes HOBOware's default CSV, a column at a time."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import DAY_MS, SECOND_MS

LINE_END = "\r\n"
LAST_ROW_EVENTS = ("Host Connected", "End Of File")


def coded(texts: Sequence[str] | pa.Array, codes: NDArray[np.integer]) -> pa.Array:
    """A column of `texts[code]`: far quicker than formatting each cell."""
    return pc.take(texts, codes)


def hoboware_csv(
    serial: str, utc_offset: timedelta, times_ms: Times, series: dict[str, pa.Array]
) -> bytes:
    """One download: sensors' columns of text, then the logger's own events."""
    sign = "-" if utc_offset < timedelta(0) else "+"
    hours, minutes = divmod(abs(utc_offset) // timedelta(minutes=1), 60)
    headings = [
        "#",
        f"Date Time, GMT{sign}{hours:02}:{minutes:02}",
        *(f"{name} (LGR S/N: {serial}, SEN S/N: {serial})" for name in series),
        *(f"{name} (LGR S/N: {serial})" for name in LAST_ROW_EVENTS),
    ]
    header = [f'\ufeff"Plot Title: {serial}"', ",".join(f'"{each}"' for each in headings), ""]

    rows = np.arange(len(times_ms))
    logged = coded(["", "Logged"], (rows == rows[-1]).astype(np.int8))
    cells = [
        pa.array(rows + 1).cast(pa.string()),
        _stamps(times_ms + utc_offset // timedelta(milliseconds=1)),
        *series.values(),
        *[logged] * len(LAST_ROW_EVENTS),
    ]
    lines = pa.ListArray.from_arrays([0, len(rows)], pc.binary_join_element_wise(*cells, ","))
    body: bytes = pc.binary_join(lines, LINE_END)[0].as_buffer().to_pybytes()
    return LINE_END.join(header).encode() + body + LINE_END.encode()


def _stamps(local_ms: Times) -> pa.Array:
    days, time_of_day_ms = np.divmod(local_ms, DAY_MS)
    dates = [
        f"{datetime.fromtimestamp(day * DAY_MS // SECOND_MS, UTC):%m/%d/%y}"
        for day in range(days[0], days[-1] + 1)
    ]
    times = coded(_times_of_day(), time_of_day_ms // SECOND_MS)
    return pc.binary_join_element_wise(coded(dates, days - days[0]), times, " ")


@cache
def _times_of_day() -> pa.Array:
    """Each second's text. `strftime` would take AM and PM from the locale."""
    within_hour = [f"{minute:02}:{second:02}" for minute in range(60) for second in range(60)]
    return pa.array(
        f"{hour:02}:{rest} {half}"
        for half in ("AM", "PM")
        for hour in (12, *range(1, 12))
        for rest in within_hour
    )
