"""Finding a timer that switches the lamp off some minutes after the last motion."""

import numpy as np
import pandas as pd

# Later than this, a regular switch-off is a cleaner's round or a sweep by the clock.
LONGEST_MIN = 120
LEAST_SWITCH_OFFS = 4
# The lights' own sensor is not the logger's, and may see a movement that the logger misses.
LEAST_SHARE = 0.6


def find_timer_min(lit_absences: pd.DataFrame) -> float | None:
    """The delay at which most of the lamps that are still lit go off, if there is one."""
    lit_min = 60 * lit_absences["lit_h"].to_numpy(float)
    went_off = lit_absences["went_off"].to_numpy(bool)
    delays = np.sort(lit_min[went_off & (lit_min <= LONGEST_MIN)])
    if len(delays) < LEAST_SWITCH_OFFS:
        return None
    ends = delays + np.maximum(2.5, 0.15 * delays)
    counts = np.searchsorted(delays, ends, side="right") - np.arange(len(delays))
    first = int(counts.argmax())
    count, outlasted = counts[first], (lit_min > ends[first]).sum()
    if count < LEAST_SWITCH_OFFS or count < LEAST_SHARE * (count + outlasted):
        return None
    return round(float(np.median(delays[first : first + count])), 1)
