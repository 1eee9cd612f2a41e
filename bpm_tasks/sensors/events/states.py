"""On/off channels as timelines that also say when their state is not known.

Times are UTC epoch milliseconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks._util.times import HOUR_MS, SECOND_MS

UNKNOWN, OFF, ON = -1, 0, 1
NO_VALUE = -999  # A table's reading, of any quantity, from which its sensor is unavailable.
FLICKER_MS = 10 * SECOND_MS


@dataclass(frozen=True, eq=False)
class StateChannel:
    """One logger's sorted rows of 0, 1 or `NO_VALUE`, and each download's first and last time."""

    times_ms: Times
    values: NDArray[Any]
    spans_ms: Times


@dataclass(frozen=True, eq=False)
class Timeline:
    """Stretches of `ON`, `OFF` or `UNKNOWN`, each lasting from its start until the next one's.

    Neighbours differ, and the state is unknown before the first stretch and in the last.
    `observed` marks those that begin with a change that a logger saw, rather than with
    a recording starting or stopping.
    """

    starts_ms: Times
    states: NDArray[np.int8]
    observed: Flags

    @property
    def ends_ms(self) -> Times:
        """Where each stretch ends; the last, which has no end, is given no length."""
        return np.concatenate([self.starts_ms[1:], self.starts_ms[-1:]])

    @property
    def durations_ms(self) -> Times:
        return self.ends_ms - self.starts_ms

    def state_at(self, times_ms: Times) -> NDArray[np.int8]:
        begun = np.searchsorted(self.starts_ms, times_ms, side="right")
        return np.insert(self.states, 0, UNKNOWN)[begun]

    def without(self, dropped: Flags) -> Timeline:
        """The timeline with each dropped stretch absorbed by the one before it."""
        kept = ~dropped
        return _joined(self.starts_ms[kept], self.states[kept], self.observed[kept])


class Hourly(NamedTuple):
    hour_start_ms: Times
    known_s: Floats
    on_s: Floats
    switch_ons: NDArray[np.int64]


def previous_states(states: NDArray[np.int8]) -> NDArray[np.int8]:
    return np.insert(states, 0, UNKNOWN)[:-1]


def timeline(channel: StateChannel, timeout_s: float = 0) -> Timeline:
    """The channel's state, known from the first value in each unbroken recording to its end.

    A motion sensor reports a vacancy `timeout_s` late, so each switch to 0 is moved that
    much earlier.
    """
    firsts_ms, lasts_ms = unbroken_spans(channel.spans_ms)
    times_ms = np.asarray(channel.times_ms, dtype=np.int64)
    begun = np.searchsorted(firsts_ms, times_ms, side="right")
    inside = begun > np.searchsorted(lasts_ms, times_ms, side="right")
    inside[:-1] &= times_ms[:-1] != times_ms[1:]  # of rows that share a time, the last holds

    starts_ms = np.concatenate([times_ms[inside], lasts_ms])
    values = np.sign(np.asarray(channel.values)[inside].astype(float))  # `NO_VALUE` is negative.
    states = np.concatenate([values, np.full(len(lasts_ms), UNKNOWN)]).astype(np.int8)
    order = np.argsort(starts_ms, kind="stable")
    recorded = _joined(starts_ms[order], states[order], np.ones(len(order), dtype=bool))
    return _without_timeout(recorded, round(timeout_s * SECOND_MS))


def any_on(timelines: Sequence[Timeline], needed_until_ms: Sequence[int] = ()) -> Timeline:
    """On when any known channel is on; off when at least one is known and none is on.

    With `needed_until_ms`, one time for each channel, off also needs every channel to be known
    from its first recording until that time: the missing one might have said on.
    """
    ends_ms = np.array(needed_until_ms, dtype=np.int64)
    starts_ms = np.unique(np.concatenate([ends_ms, *(each.starts_ms for each in timelines)]))
    states = np.full(len(starts_ms), UNKNOWN, dtype=np.int8)
    for each in timelines:
        states = np.maximum(states, each.state_at(starts_ms))
    for each, until_ms in zip(timelines, needed_until_ms, strict=False):
        needed = (np.searchsorted(each.starts_ms, starts_ms, "right") > 0) & (starts_ms < until_ms)
        states[needed & (states == OFF) & (each.state_at(starts_ms) == UNKNOWN)] = UNKNOWN

    observed = np.zeros(len(starts_ms), dtype=bool)
    for each in timelines:
        changes = np.searchsorted(starts_ms, each.starts_ms[each.observed])
        observed[changes] |= states[changes] == each.states[each.observed]
    return _joined(starts_ms, states, observed)


def without_flicker(light: Timeline) -> Timeline:
    """The light's timeline with only the changes that lasted."""
    return light.without(light.observed & (light.durations_ms < FLICKER_MS))


def hourly(timeline: Timeline) -> Hourly:
    """Seconds known, seconds on and observed switches on, in each UTC hour with known time."""
    known = timeline.states != UNKNOWN
    first_hours = timeline.starts_ms[known] // HOUR_MS
    hour_counts = (timeline.ends_ms[known] - 1) // HOUR_MS - first_hours + 1
    earlier_counts = np.cumsum(hour_counts) - hour_counts
    hours = np.repeat(first_hours - earlier_counts, hour_counts) + np.arange(hour_counts.sum())
    hour_start_ms = np.unique(hours) * HOUR_MS

    def seconds_in(stretches: Flags) -> Floats:
        if not len(hour_start_ms):
            return np.empty(0)
        spent_ms = timeline.durations_ms * stretches
        so_far_ms = np.cumsum(spent_ms) - spent_ms
        bounds_ms = [hour_start_ms, hour_start_ms + HOUR_MS]
        before_ms, after_ms = np.interp(bounds_ms, timeline.starts_ms, so_far_ms)
        return np.asarray((after_ms - before_ms) / SECOND_MS)

    on = timeline.states == ON
    switch_hours = np.searchsorted(
        hour_start_ms, timeline.starts_ms[on & timeline.observed], side="right"
    )
    switch_ons = np.bincount(switch_hours - 1, minlength=len(hour_start_ms))
    return Hourly(hour_start_ms, seconds_in(known), seconds_in(on), switch_ons)


def _joined(starts_ms: Times, states: NDArray[np.int8], observed: Flags) -> Timeline:
    """Join equal neighbours. No change into or out of the unknown counts as observed."""
    before = previous_states(states)
    observed = observed & (before != UNKNOWN) & (states != UNKNOWN)
    changed = states != before
    return Timeline(starts_ms[changed], states[changed], observed[changed])


def unbroken_spans(spans_ms: Times, bridged_ms: float = 0) -> tuple[Times, Times]:
    """The first and last times of the union of spans that may touch, overlap or nearly meet."""
    spans_ms = np.asarray(spans_ms, dtype=np.int64).reshape(-1, 2)
    firsts_ms, lasts_ms = np.sort(spans_ms, axis=0).T
    opens = np.ones(len(firsts_ms), dtype=bool)
    opens[1:] = firsts_ms[1:] > lasts_ms[:-1] + bridged_ms
    return firsts_ms[opens], lasts_ms[np.roll(opens, -1)]


def _without_timeout(motion: Timeline, timeout_ms: int) -> Timeline:
    stops = np.flatnonzero(motion.observed & (motion.states == OFF))
    moved_ms = motion.starts_ms[stops] - timeout_ms
    # A single movement keeps an instant: it still shows that someone was there.
    earliest_ms = motion.starts_ms[stops - 1] + 1
    starts_ms, observed = motion.starts_ms.copy(), motion.observed.copy()
    starts_ms[stops] = np.maximum(moved_ms, earliest_ms)
    # Movement that ended before the recording began was not seen to end.
    observed[stops] = motion.observed[stops - 1] | (moved_ms >= earliest_ms)
    return Timeline(starts_ms, motion.states, observed)
