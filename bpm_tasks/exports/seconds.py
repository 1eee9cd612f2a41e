"""Seconds that a spreadsheet dropped."""

import numpy as np

from bpm_tasks._util.arrays import Integers
from bpm_tasks._util.times import MINUTE_MS
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.model import Quantity

_MAX_SHARE_OF_TRUE_DUPLICATES = 0.1


def restore_seconds(
    times_ms: Integers, quantity: Quantity, seconds_printed: bool, notes: list[str]
) -> Integers:
    """Spread readings that share a minute over it. `times_ms` are whole minutes, oldest first."""
    steps_ms = np.diff(times_ms)
    shared = np.count_nonzero(steps_ms == 0)
    # A spreadsheet can also print the seconds that it lost as :00.
    tolerated = max(1, _MAX_SHARE_OF_TRUE_DUPLICATES * len(steps_ms)) if seconds_printed else 0
    if shared <= tolerated:
        return times_ms
    if quantity != "illuminance":
        raise _lost("several changes of state share a minute")
    moves_ms = steps_ms[steps_ms != 0]
    if moves_ms.size and moves_ms.min() > MINUTE_MS:
        return times_ms  # logged less often than once a minute: these rows are duplicates
    starts = np.flatnonzero(np.r_[True, steps_ms != 0])
    counts = np.diff(np.r_[starts, len(times_ms)])
    per_minute = int(counts.max())
    even = len(counts) > 2 and (counts[1:-1] == per_minute).all()
    if not even or 60 % per_minute or (moves_ms != MINUTE_MS).any():
        raise _lost("the readings that share a minute do not show one even interval")
    slots = np.arange(len(times_ms)) - np.repeat(starts, counts)
    slots[: counts[0]] += per_minute - counts[0]  # logging began part-way through this minute
    notes.append(
        f"Seconds were restored from row order, at one reading every {60 // per_minute} s. "
        "Times may be early by less than that interval."
    )
    return times_ms + slots * (MINUTE_MS // per_minute)


def _lost(cause: str) -> ExportError:
    return ExportError(
        "seconds_lost",
        f"The times have lost their seconds, as when Excel saves a CSV, and {cause}. "
        "Use the original export, or export the file again and do not save it from Excel.",
    )
