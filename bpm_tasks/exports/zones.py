"""Each row's offset from UTC, through clock changes."""

from bisect import bisect_left
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.arrays import Integers
from bpm_tasks._util.times import DAY_MS, HOUR_MS
from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.preamble import Preamble
from bpm_tasks.exports.zone_names import SET_TIMEZONE, offset_at, stated_zone

_WEEK_MS = 7 * DAY_MS


@dataclass(frozen=True)
class ClockChange:
    """A clock change. The clock skips or repeats the readings from `start_ms` to `end_ms`."""

    utc_ms: int
    before_ms: int
    after_ms: int

    @property
    def start_ms(self) -> int:
        return self.utc_ms + min(self.before_ms, self.after_ms)

    @property
    def end_ms(self) -> int:
        return self.utc_ms + max(self.before_ms, self.after_ms)


def utc_offsets_ms(
    local_ms: Integers, preamble: Preamble, lab_zone: ZoneInfo | None, notes: list[str]
) -> Integers:
    """What to take off each clock reading, given oldest first, to reach UTC."""
    stated = stated_zone(preamble.stamp_heading, lab_zone, int(local_ms[0]))
    if stated.zone:
        return _wall_clock(local_ms, stated.zone)
    if stated.offset_ms is not None:
        if preamble.dialect == "hoboware" or not (jumps := _night_jumps(local_ms)).size:
            return np.full(len(local_ms), stated.offset_ms)
        return _despite_stated_offset(local_ms, stated.offset_ms, jumps, lab_zone, notes)
    if lab_zone is None:
        cause = f"gives its time zone only as {stated.name!r}" if stated.name else "names no zone"
        raise ExportError("unknown_zone", f"The file {cause}. {SET_TIMEZONE}")
    notes.append(f"The file's time zone ({stated.name or 'not stated'}) was taken as {lab_zone}.")
    changes = [c for c in clock_changes(lab_zone, local_ms) if _passes(local_ms, c)]
    if changes and not any(_shows(local_ms, change) for change in changes):
        ran_through = any(_ignores(local_ms, change) for change in changes)
        if ran_through or preamble.dialect == "hoboware":
            notes.append("The logger's clock kept its first offset through a clock change.")
            return np.full(len(local_ms), changes[0].before_ms)
    return _wall_clock(local_ms, lab_zone)


def _despite_stated_offset(
    local_ms: Integers, offset_ms: int, jumps: Integers, zone: ZoneInfo | None, notes: list[str]
) -> Integers:
    """The phone apps can state one offset and still follow the wall clock."""
    if zone:
        changes = clock_changes(zone, local_ms)
        if any(offset_ms in (c.before_ms, c.after_ms) and _shows(local_ms, c) for c in changes):
            notes.append(f"The rows follow the wall clock of {zone}, not the stated offset.")
            return _wall_clock(local_ms, zone)
        only_gaps = (local_ms[jumps + 1] > local_ms[jumps]).all()
        if only_gaps and offset_at(zone, int(local_ms[0])) == offset_ms:
            return np.full(len(local_ms), offset_ms)
    raise ExportError(
        "unknown_zone",
        f"The file states one offset, but its clock jumps by an hour after "
        f"{show_local(local_ms[jumps[0]])}. {SET_TIMEZONE}",
    )


def _usual_step_ms(local_ms: Integers) -> float:
    return float(np.median(np.diff(local_ms))) if len(local_ms) > 1 else 0.0


def _hour_jumps(local_ms: Integers, size_ms: int) -> Integers:
    """The rows after which the clock moves by `size_ms` more than one logging interval."""
    usual_ms, steps_ms = _usual_step_ms(local_ms), np.diff(local_ms)
    # Rows between samples shorten a step; without seconds, one is up to a minute longer.
    slack_ms = 60_000 if usual_ms == 0 else 0
    shortest_ms = size_ms if usual_ms < abs(size_ms) else size_ms + usual_ms
    return np.flatnonzero((steps_ms >= shortest_ms) & (steps_ms <= size_ms + usual_ms + slack_ms))


def _night_jumps(local_ms: Integers) -> Integers:
    """Jumps of an hour on a weekend night, which is when clocks are changed."""
    rows = np.union1d(_hour_jumps(local_ms, HOUR_MS), _hour_jumps(local_ms, -HOUR_MS))
    since_saturday_evening = (local_ms[rows] - 2 * DAY_MS - 20 * HOUR_MS) % _WEEK_MS
    return rows[since_saturday_evening < 8 * HOUR_MS]


def clock_changes(zone: ZoneInfo, local_ms: Integers) -> list[ClockChange]:
    changes = []
    for week in range(int(local_ms.min()) - DAY_MS, int(local_ms.max()) + DAY_MS, _WEEK_MS):
        before, after = offset_at(zone, week), offset_at(zone, week + _WEEK_MS)
        if before != after:
            moments = range(week, week + _WEEK_MS + 1)
            changes.append(ClockChange(_first_moment_at(zone, after, moments), before, after))
    return changes


def _first_moment_at(zone: ZoneInfo, offset_ms: int, moments: range) -> int:
    return moments[bisect_left(moments, True, key=lambda t: offset_at(zone, t) == offset_ms)]


def _passes(local_ms: Integers, change: ClockChange) -> bool:
    return bool(local_ms.min() < change.end_ms and local_ms.max() >= change.start_ms)


def _inside(local_ms: Integers, change: ClockChange) -> Integers:
    return np.flatnonzero((local_ms >= change.start_ms) & (local_ms < change.end_ms))


def _shows(local_ms: Integers, change: ClockChange) -> bool:
    """Whether the rows skip or repeat time at this change."""
    rows = _hour_jumps(local_ms, change.after_ms - change.before_ms)
    across = (local_ms[rows] < change.utc_ms + change.before_ms) & (
        local_ms[rows + 1] >= change.utc_ms + change.after_ms
    )
    return bool(across.any() or (np.diff(local_ms[_inside(local_ms, change)]) < 0).any())


def _ignores(local_ms: Integers, change: ClockChange) -> bool:
    """Whether the rows run evenly through a change that they do not show."""
    if change.after_ms > change.before_ms and _inside(local_ms, change).size:
        return True
    through = np.flatnonzero((local_ms[:-1] < change.end_ms) & (local_ms[1:] >= change.end_ms))
    even = np.diff(local_ms)[through] <= max(_usual_step_ms(local_ms), 60_000)
    return bool(even.any() and local_ms.min() < change.start_ms)


def _wall_clock(local_ms: Integers, zone: ZoneInfo) -> Integers:
    changes = clock_changes(zone, local_ms)
    first_ms = changes[0].before_ms if changes else offset_at(zone, int(local_ms[0]))
    offsets_ms = np.full(len(local_ms), first_ms)
    for change in changes:
        offsets_ms[local_ms >= change.end_ms] = change.after_ms
        if (rows := _inside(local_ms, change)).size:
            offsets_ms[_second_pass(local_ms, rows, change, zone)] = change.after_ms
    return offsets_ms


def _second_pass(
    local_ms: Integers, rows: Integers, change: ClockChange, zone: ZoneInfo
) -> Integers:
    """Those of the rows in a repeated hour that were written after the clock went back."""
    problem = "does not exist"
    if change.after_ms < change.before_ms:
        problem = "occurs twice, and the order of the rows does not say which is meant,"
        usual_ms, steps_ms = _usual_step_ms(local_ms), np.diff(local_ms[rows])
        back = np.flatnonzero(steps_ms <= 0 if usual_ms >= HOUR_MS else steps_ms < 0)
        if len(back) == 1:
            return rows[back[0] + 1 :]
        reach_ms = max(usual_ms, 60_000)
        follows_on = rows[0] > 0 and local_ms[rows[0]] - local_ms[rows[0] - 1] <= reach_ms
        is_last = rows[-1] + 1 == len(local_ms)
        leads_on = not is_last and local_ms[rows[-1] + 1] - local_ms[rows[-1]] <= reach_ms
        if not back.size and follows_on != leads_on:
            return rows if leads_on else rows[:0]
    raise ExportError(
        "ambiguous_time",
        f"The time {show_local(local_ms[rows[0]])} {problem} in {zone}. "
        "Check `timezone`, or export the file with a fixed offset from UTC.",
    )


def show_local(local_ms: np.int64) -> str:
    return str(np.datetime64(int(local_ms) // 1000, "s")).replace("T", " ")
