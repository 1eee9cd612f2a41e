"""Home Assistant keeps readings for ten days. For older ones its download gives hourly means.

Nothing marks those rows. Taken for readings, they would put false steps on the desk each hour, and
make days without any motion row look like days on which nobody came.
"""

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.sensors.tables.layout import Layout

_HEADINGS = {"entity_id", "state", "last_changed"}
_LEAST_HOURS = 3


def is_home_assistants(layout: Layout) -> bool:
    return set(layout.headings) >= _HEADINGS


def last_hourly_mean_ms(layout: Layout, minutes_ms: Times) -> int:
    """From the minutes that have a row. It is 0 if there are no means."""
    on_the_hour = int(np.logical_and.accumulate(minutes_ms % HOUR_MS == 0).sum())
    are_means = (np.diff(minutes_ms[:on_the_hour]) == HOUR_MS).sum() >= _LEAST_HOURS
    if not are_means or not is_home_assistants(layout):
        return 0
    if on_the_hour == len(minutes_ms):
        raise ExportError(
            "no_useful_channel",
            "It has only hourly means, which Home Assistant gives for days whose readings it has "
            "purged. Download the latest ten days, or raise its `purge_keep_days`.",
        )
    return int(minutes_ms[on_the_hour - 1])
