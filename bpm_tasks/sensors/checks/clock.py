"""A desk logger whose clock is off: its steps come a fixed time before or after the switches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Integers, Times
from bpm_tasks._util.times import DAY_MS, HOUR_MS, SECOND_MS
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.checks.switches import Switches, best_run, is_at, is_like
from bpm_tasks.sensors.events.steps import Steps

MOST_MS = DAY_MS + HOUR_MS
WITHIN_MS = 90 * SECOND_MS
# Clouds make steps too, and some of the many possible offsets will fit a few of them. So an offset
# must explain six switches more than it fails to, all with steps of about one size.
LEAST_EVIDENCE = 6
LEAST_EVIDENCE_ALONE = 3  # Where the desk has no other steps of that size.
SIZE_SHARE = 0.3
_AGAINST_UNSHOWN, _AGAINST_ON_TIME = 0.4, 1.5
_SWITCHES_AT_ONCE = 24


class Offset(NamedTuple):
    """The clock was this far ahead from the first to the last of some switches."""

    ahead_ms: int
    first_ms: int
    last_ms: int
    explained_ms: Times  # Every switch whose step was found, on time or at any offset.


def find_offsets(switches: Switches, steps: Steps) -> list[Offset]:
    is_on_time = switches.shown_by(steps, CLOCK_SKEW_MS)
    evidence = {}
    for ahead_ms, size_lux in _candidates(switches, steps, is_on_time):
        alike = steps.where(is_like(steps.lux, size_lux, SIZE_SHARE))
        fits = switches.shown_by(alike, WITHIN_MS, ahead_ms)
        against = np.where(is_on_time, _AGAINST_ON_TIME, _AGAINST_UNSHOWN)
        evidence[ahead_ms, size_lux] = np.where(fits, ~is_on_time, -against)
    runs = []
    while True:
        best = {key: best_run(each) for key, each in evidence.items()}
        convincing = [key for key in best if _convinces(switches, steps, *key, *best[key])]
        if not convincing:
            break
        key = max(convincing, key=lambda key: best[key][0])
        run = best[key][1]
        alike = steps.where(is_like(steps.lux, key[1], SIZE_SHARE))
        runs.append((_measured_ms(switches.where(run), alike, key[0]), run))
        for each in evidence.values():
            each[run] = -len(each)
    joined: list[tuple[int, slice]] = []
    for ahead_ms, run in sorted(runs, key=lambda found: found[1].start):
        is_same = joined and abs(ahead_ms - joined[-1][0]) <= WITHIN_MS
        if is_same and is_on_time[joined[-1][1].stop : run.start].sum() < LEAST_EVIDENCE:
            ahead_ms, run = joined[-1][0], slice(joined.pop()[1].start, run.stop)
        joined.append((ahead_ms, run))
    is_explained = is_on_time.copy()
    for _, run in joined:
        is_explained[run] = True
    times_ms = switches.times_ms
    return [
        Offset(
            ahead_ms, int(times_ms[run.start]), int(times_ms[run.stop - 1]), times_ms[is_explained]
        )
        for ahead_ms, run in joined
    ]


def _convinces(
    switches: Switches, steps: Steps, ahead_ms: int, size_lux: float, evidence: float, run: slice
) -> bool:
    if not LEAST_EVIDENCE_ALONE <= evidence < LEAST_EVIDENCE:
        return evidence >= LEAST_EVIDENCE
    first_ms, last_ms = switches.times_ms[run][[0, -1]] + ahead_ms
    is_near = (steps.by_ms >= first_ms - DAY_MS) & (steps.after_ms <= last_ms + DAY_MS)
    near = steps.where(is_near & is_like(steps.lux, size_lux, SIZE_SHARE))
    return bool((is_at(near, switches.times_ms) | is_at(near, switches.times_ms + ahead_ms)).all())


def _candidates(switches: Switches, steps: Steps, is_on_time: Flags) -> Iterator[tuple[int, float]]:
    """For each few switches in a row that lack their steps, the likeliest offset and lamp."""
    seen = set()
    for first in range(0, len(is_on_time), _SWITCHES_AT_ONCE // 2):
        lacking = first + np.flatnonzero(~is_on_time[first : first + _SWITCHES_AT_ONCE])
        if len(lacking) < LEAST_EVIDENCE_ALONE:
            continue
        step, gaps_ms = _pairs(switches.where(lacking), steps, 0, MOST_MS)
        if not len(step):
            continue
        order = np.argsort(gaps_ms)
        step, gaps_ms = step[order], gaps_ms[order]
        width_ms = np.median(steps.by_ms[step] - steps.after_ms[step]) + WITHIN_MS
        stops = np.searchsorted(gaps_ms, gaps_ms + width_ms, side="right")
        start = int((stops - np.arange(len(stops))).argmax())
        votes = slice(start, stops[start])
        ahead_ms = int(np.median(gaps_ms[votes]))
        size_lux = float(np.median(np.abs(steps.lux[step[votes]])))
        key = ahead_ms // (WITHIN_MS // 3), round(10 * np.log(size_lux))
        if votes.stop - start >= LEAST_EVIDENCE_ALONE and key not in seen:
            seen.add(key)
            yield ahead_ms, size_lux


def _pairs(
    switches: Switches, steps: Steps, later_ms: int, within_ms: int
) -> tuple[Integers, Integers]:
    """Each step that goes a switch's way about that much later, and how much later it is."""
    firsts = np.searchsorted(steps.by_ms, switches.times_ms + later_ms - within_ms)
    stops = np.searchsorted(steps.after_ms, switches.times_ms + later_ms + within_ms, side="right")
    switch = np.repeat(np.arange(len(firsts)), stops - firsts)
    step = np.concatenate([np.arange(*each) for each in zip(firsts, stops, strict=True)])
    gaps_ms = (steps.after_ms[step] + steps.by_ms[step]) // 2 - switches.times_ms[switch]
    same_way = (steps.lux[step] > 0) == switches.on[switch]
    return step[same_way], gaps_ms[same_way]


def _measured_ms(switches: Switches, steps: Steps, roughly_ms: int) -> int:
    gaps_ms = _pairs(switches, steps, roughly_ms, WITHIN_MS)[1]
    return round(float(np.median(gaps_ms)) / SECOND_MS) * SECOND_MS
