"""A desk's illuminance at no more than one value a minute, which is what the inference reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks._util.times import DAY_MS, MINUTE_MS

# Where among a minute's readings the five lie whose median stands for that minute.
_PICKS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
# Between neighbours this close together, a lone value is flicker or a passing shadow.
_BRIEF_MS = 2.5 * MINUTE_MS

_LEAST_NIGHTS, _FLICKER_LUX, _MOST_GLOW_LUX = 3, 7, 60


class Trace(NamedTuple):
    times_ms: Times
    lux: Floats

    def where(self, which: Flags | slice) -> Trace:
        return Trace(self.times_ms[which], self.lux[which])

    def between(self, since_ms: int, until_ms: int) -> Trace:
        return self.where(slice(*np.searchsorted(self.times_ms, [since_ms, until_ms])))


def joined(traces: Sequence[Trace]) -> Trace:
    return Trace(*map(np.concatenate, zip(*traces, strict=True)))


def by_minute(readings: Trace) -> Trace:
    """The median reading of each minute, with its own time."""
    firsts = np.flatnonzero(np.diff(readings.times_ms // MINUTE_MS, prepend=-1))
    counts = np.diff(firsts, append=len(readings.lux))
    picks = firsts[:, None] + (counts[:, None] * _PICKS).astype(np.intp)
    middle = readings.lux[picks].argsort(axis=1, kind="stable")[:, len(_PICKS) // 2]
    rows = picks[np.arange(len(picks)), middle]
    return Trace(readings.times_ms[rows], readings.lux[rows])


def with_whole_steps(trace: Trace) -> Trace:
    """Without lone spikes, and without the values that were caught halfway through a step.

    A logger that averages over its interval splits nearly every switch in two.
    """
    times_ms, lux = trace.times_ms, trace.lux.copy()
    before, after = trace.lux[:-2], trace.lux[2:]
    median = lux[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    lux[1:-1] = np.where(times_ms[2:] - times_ms[:-2] <= _BRIEF_MS, median, lux[1:-1])

    changes = np.diff(lux)
    earlier, first, second, later = changes[:-3], changes[1:-2], changes[2:-1], changes[3:]
    around = np.maximum(np.abs(earlier), np.abs(later))
    is_halfway = np.zeros(len(lux), bool)
    is_halfway[2:-2] = (first * second > 0) & (np.minimum(abs(first), abs(second)) > 2 * around)
    return Trace(times_ms, lux).where(~is_halfway)


def without_night_glow(trace: Trace) -> Trace:
    """A weak light that shines through nearly every night is a street's or a corridor's.

    Everything darker is raised to it, so that it is neither seen to switch nor to stay on.
    """
    days = np.split(trace.lux, np.flatnonzero(np.diff(trace.times_ms // DAY_MS)) + 1)
    if len(days) < _LEAST_NIGHTS:
        return trace
    glow_lux = np.quantile([np.quantile(day, 0.2) for day in days], 0.25)
    is_glow = glow_lux - trace.lux.min() > _FLICKER_LUX and glow_lux <= _MOST_GLOW_LUX
    return trace._replace(lux=np.maximum(trace.lux, glow_lux)) if is_glow else trace
