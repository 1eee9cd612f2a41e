"""One sensor's rows of one file, in time order, with what they show of how it is logged."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import HOUR_MS, MINUTE_MS, SECOND_MS
from bpm_tasks.exports import Channel
from bpm_tasks.exports.limits import MAX_LUX
from bpm_tasks.lab.loggers import Logger
from bpm_tasks.sensors.events.states import NO_VALUE

_NOISE_LUX = 10  # A sensor in the dark may read a little below zero.
_UNBROKEN_MS = 20 * HOUR_MS
_USUAL_POLLS_MIN = 15, 10, 5, 3, 2
_LEAST_LEVEL = 0.02  # Readings are stored in thousandths.


class UnusableError(Exception):
    """Why a sensor's rows cannot be what `lab.toml` says that they are."""


@dataclass(frozen=True, eq=False)
class TableChannel(Channel):
    """Its values are `NO_VALUE` from where the sensor is unavailable. A state may be a level."""

    table: str = ""
    step_ms: int = 0  # The interval at which it is sampled, or 0 if it is logged on change.
    poll_ms: int = 0  # If it is logged on change but looked at only so often.
    low: float = 0  # The level at which it rests.
    high: float = 0


def table_channel(
    logger: Logger, times_ms: Times, numbers: Floats, resolution: float, is_long: bool
) -> TableChannel:
    """`numbers` are in the file's order, and NaN where unknown."""
    assert logger.table and logger.quantity
    times_ms, numbers = _one_at_each_instant(times_ms, numbers)
    step_ms = _step_ms(times_ms, numbers, is_long)
    if logger.on_above is not None:
        numbers = np.where(np.isnan(numbers), np.nan, numbers > logger.on_above)
    noise = _NOISE_LUX if logger.quantity != "occupancy" else 0
    is_known = (numbers >= -noise) & (numbers <= MAX_LUX)
    low, high = (0.0, 0.0)
    if logger.quantity != "illuminance":
        low, high = _levels(times_ms[is_known], numbers[is_known].clip(0))
    if logger.quantity == "occupancy" and low == 1 < high <= 4 and np.ptp(times_ms) >= _UNBROKEN_MS:
        raise UnusableError(
            "is never 0, so it is no count of people. If its numbers stand for states, list them "
            "in the table's `on` and `off`. BACnet has `on = 1` and `off = 2`."
        )
    kept = is_known | np.append(True, is_known[:-1])  # One mark does for a run of unknowns.
    return TableChannel(
        quantity=logger.quantity,
        serial=logger.sensor,
        times_ms=times_ms[kept],
        values=np.where(is_known, numbers.clip(0), NO_VALUE)[kept],
        resolution=resolution if logger.quantity == "illuminance" else 0,
        span_ms=(int(times_ms[0]), int(times_ms[kept][-1])),
        table=logger.table,
        step_ms=step_ms,
        poll_ms=0 if step_ms else _poll_ms(times_ms),
        low=low,
        high=high,
    )


def _one_at_each_instant(times_ms: Times, numbers: Floats) -> tuple[Times, Floats]:
    """The later row holds."""
    if (np.diff(times_ms) > 0).all():
        return times_ms, numbers
    oldest_first = slice(None, None, -1 if np.sign(np.diff(times_ms)).sum() < 0 else 1)
    order = np.argsort(times_ms[oldest_first], kind="stable")
    times_ms, numbers = times_ms[oldest_first][order], numbers[oldest_first][order]
    is_last = np.append(np.diff(times_ms) > 0, True)
    differing = np.count_nonzero(~is_last[:-1] & (np.abs(np.diff(numbers)) > 0))
    if differing > max(5, len(times_ms) / 10):
        raise UnusableError(
            f"has different values at the same time, in {differing:,} rows. If they are of "
            "several rooms or sensors, name the columns that tell those apart in the table's "
            "`sensor`. If a spreadsheet dropped the seconds, use the original file."
        )
    return times_ms[is_last], numbers[is_last]


def _step_ms(times_ms: Times, numbers: Floats, is_long: bool) -> int:
    """A sampled sensor is written at an even pace, also when nothing has changed.

    In a wide table a repeat shows nothing, because another column's change may have made the row.
    """
    gaps_ms = np.diff(times_ms)
    if len(gaps_ms) < 10:
        return 0
    step_ms = np.median(gaps_ms)
    is_on_pace = np.abs(gaps_ms - step_ms) <= step_ms / 4
    pauses = np.flatnonzero(gaps_ms > 3 * step_ms)
    runs_ms = times_ms[np.append(pauses, -1)] - times_ms[np.append(0, pauses + 1)]
    repeats = is_long and np.mean(np.diff(numbers) == 0) >= 0.05
    is_sampled = is_on_pace.mean() >= 0.7 and (repeats or runs_ms.max() >= _UNBROKEN_MS)
    return int(step_ms) if is_sampled else 0


def _poll_ms(times_ms: Times) -> int:
    """A sensor that is polled has its rows a whole number of polls apart."""
    gaps_ms = np.diff(times_ms)
    for poll_ms in np.multiply(_USUAL_POLLS_MIN, MINUTE_MS) if len(gaps_ms) >= 10 else ():
        polls = np.rint(gaps_ms / poll_ms).clip(min=1)
        slack_ms = np.minimum(5 * SECOND_MS + gaps_ms / 500, poll_ms / 10)
        if np.mean(np.abs(gaps_ms - polls * poll_ms) <= slack_ms) >= 0.7:
            return int(poll_ms)
    return 0


def _levels(times_ms: Times, numbers: Floats) -> tuple[float, float]:
    """The level under which it spends a twentieth of the time, and one near its top."""
    distinct = np.unique(numbers)
    if np.isin(distinct, (0, 1)).all():
        return 0, float(distinct.max(initial=0))
    if len(distinct) >= 20 and np.mean(np.diff(numbers) < 0) == 0:
        raise UnusableError("only ever rises, like a meter's total. List a power or a state.")
    if distinct[-1] < _LEAST_LEVEL:
        raise UnusableError(f"never passes {distinct[-1]:g}. Say when it is on, with `on_above`.")
    held_ms = np.diff(times_ms, append=times_ms[-1] + 1)
    low = np.quantile(numbers, 0.05, weights=held_ms, method="inverted_cdf")
    return float(low), float(np.quantile(distinct, 0.95, method="higher"))
