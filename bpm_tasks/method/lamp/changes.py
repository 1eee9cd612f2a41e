"""Noticing that an office's habits have changed, so that only the days since then are used."""

import numpy as np

from bpm_tasks.method.lamp.calibration import OfficeTrials, unsure_table
from bpm_tasks.method.lamp.model import STAY
from bpm_tasks.method.lamp.record import OfficeRecord
from bpm_tasks.method.table import ChanceTable

# Two models, before and after, must explain the days e⁸ (3,000) times better than one does. We look
# after every download, so a lower bar would often be passed by chance.
LEAST_LOG_BAYES_FACTOR = 8.0
_DAYS_TRIED = 30


def latest_change(
    record: OfficeRecord, existing: ChanceTable, min_events: int, min_days: int
) -> int | None:
    """The first day of today's habits, as an ordinal. It leaves enough days on either side."""
    trials = OfficeTrials.of(record, unsure_table(existing))
    # Switching in a stay follows the season's dusk, which is no change of habit.
    counts = trials.kinds != STAY

    def log_evidence(since: float, before: float) -> float:
        return trials.log_evidence(counts & (trials.days >= since) & (trials.days < before))

    def change_after(first: int) -> int | None:
        days = record.days[record.days >= first]
        events_from = len(record.event_days) - np.searchsorted(record.event_days, days)
        possible = days[min_days : len(days) - min_days + 1]
        possible = possible[events_from[min_days : len(days) - min_days + 1] >= min_events]
        if not len(possible):
            return None

        def split_evidence(at: int) -> float:
            return log_evidence(first, possible[at]) + log_evidence(possible[at], np.inf)

        stride = -(-len(possible) // _DAYS_TRIED)
        roughly = max(range(len(possible) - 1, -1, -stride), key=split_evidence)
        near = range(max(roughly - stride + 1, 0), min(roughly + stride, len(possible)))
        best = max(near, key=split_evidence)
        if split_evidence(best) - log_evidence(first, np.inf) < LEAST_LOG_BAYES_FACTOR:
            return None
        return change_after(int(possible[best])) or int(possible[best])

    return change_after(0)
