"""One desk's lamp, a week at a time.

A week's result depends only on the readings in its `window_ms`. So the order in which downloads
arrive does not matter, and a new day leaves the older weeks alone.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from bpm_tasks._util.times import DAY_MS
from bpm_tasks.sensors.inference.hmm import lit_chances
from bpm_tasks.sensors.inference.jumps import GAP_MS, Sensor
from bpm_tasks.sensors.inference.room import learn_room
from bpm_tasks.sensors.inference.trace import Trace, with_whole_steps, without_night_glow

WEEK_MS = 7 * DAY_MS
# The room is learned from these too.
WEEKS_BEFORE, WEEKS_AFTER = 4, 2
# The model runs this far into the weeks on each side, which takes in a night.
CONTEXT_MS = DAY_MS
# A lit lamp is harder to be sure of. With one bar for both, the known events would be the unlit
# ones, and the model would learn an occupant who seldom switches on.
SURE_LIT_CHANCE, SURE_UNLIT_CHANCE = 0.85, 0.9
NEVER_DARK_LUX = 100

Verdict = Literal["on", "off", "unclear", "no_lamp", "never_dark", "too_seldom", "failed_check"]


class Stretch(NamedTuple):
    since_ms: int
    until_ms: int
    verdict: Verdict  # The lamp's state, or why it is unknown.
    blur_ms: int = 0  # It may have begun this much earlier or later: the desk was not read then.


def window_ms(week: int) -> tuple[int, int]:
    """Weeks are counted from 1970."""
    return (week - WEEKS_BEFORE) * WEEK_MS, (week + 1 + WEEKS_AFTER) * WEEK_MS


def infer_week(
    week: int, minutes: Trace, readings: Trace, failed_ms: Sequence[tuple[int, int]] = ()
) -> list[Stretch]:
    """`minutes` must cover the week's window, and `readings` its context.

    Readings in the stretches that failed a check are not used.
    """
    since_ms, until_ms = week * WEEK_MS, (week + 1) * WEEK_MS
    minutes = minutes.between(*window_ms(week))
    context_ms = since_ms - CONTEXT_MS, until_ms + CONTEXT_MS
    stretches = []
    for failed_since_ms, failed_until_ms in failed_ms:
        # A shorter hole would be bridged.
        is_failed = minutes.times_ms < max(failed_until_ms, failed_since_ms + GAP_MS)
        is_failed &= minutes.times_ms >= failed_since_ms
        stretches += _throughout(minutes.where(is_failed), "failed_check")
        minutes = minutes.where(~is_failed)
    stretches += _infer(minutes, context_ms, readings)
    return sorted(
        each._replace(
            since_ms=max(each.since_ms, since_ms),
            until_ms=min(each.until_ms, until_ms),
            blur_ms=each.blur_ms * (each.since_ms >= since_ms),
        )
        for each in stretches
        if max(each.since_ms, since_ms) < min(each.until_ms, until_ms)
    )


def _infer(minutes: Trace, context_ms: tuple[int, int], readings: Trace) -> list[Stretch]:
    minutes = without_night_glow(with_whole_steps(minutes))
    trace = minutes.between(*context_ms)
    if len(trace.lux) < 2:
        return []
    if np.median(np.diff(trace.times_ms)) > GAP_MS:
        return [Stretch(int(trace.times_ms[0]), int(trace.times_ms[-1]), "too_seldom")]
    sensor = Sensor.of(minutes)
    if sensor.dark_lux > NEVER_DARK_LUX:
        return _throughout(trace, "never_dark")
    if (room := learn_room(minutes, sensor)) is None:
        return _throughout(trace, "no_lamp")
    firsts, lit_chance, unlit_chance = lit_chances(trace, room)
    is_sure = [lit_chance >= SURE_LIT_CHANCE, unlit_chance >= SURE_UNLIT_CHANCE]
    verdicts = np.select(is_sure, [0, 1], 2)
    by_row = np.repeat(verdicts, np.diff(firsts, append=len(trace.lux)))
    stretches = []
    for run in _unbroken(trace):
        changes = run.start + 1 + np.flatnonzero(np.diff(by_row[run]))
        begins = [(int(trace.times_ms[run.start]), 0)]
        begins += [_moment_of_change(trace, row, readings) for row in changes]
        ends_ms = [ms for ms, _ in begins[1:]] + [int(trace.times_ms[run.stop - 1])]
        for row, (ms, blur_ms), end_ms in zip([run.start, *changes], begins, ends_ms, strict=True):
            stretches.append(Stretch(ms, end_ms, ("on", "off", "unclear")[by_row[row]], blur_ms))
    return stretches


def _moment_of_change(trace: Trace, row: int, readings: Trace) -> tuple[int, int]:
    """Midway between the two readings that changed most on the way to this row, and its blur."""
    times_ms, lux = readings.between(trace.times_ms[row - 1], trace.times_ms[row] + 1)
    at = np.argmax(np.diff(lux) * np.sign(trace.lux[row] - trace.lux[row - 1]))
    blur_ms = int(times_ms[at + 1] - times_ms[at]) // 2
    return int(times_ms[at + 1]) - blur_ms, blur_ms


def _unbroken(trace: Trace) -> Iterator[slice]:
    firsts = np.flatnonzero(np.diff(trace.times_ms, prepend=-np.inf) > GAP_MS)
    return (slice(*ends) for ends in pairwise([*firsts, len(trace.lux)]))


def _throughout(trace: Trace, verdict: Verdict) -> list[Stretch]:
    ends_ms = (trace.times_ms[[run.start, run.stop - 1]].tolist() for run in _unbroken(trace))
    return [Stretch(since_ms, until_ms, verdict) for since_ms, until_ms in ends_ms]
