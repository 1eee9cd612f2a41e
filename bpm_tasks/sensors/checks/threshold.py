"""A light-state channel that stays on, or off, while the desk shows the lamp being switched."""

from collections.abc import Iterator

import numpy as np

from bpm_tasks._util.arrays import Flags
from bpm_tasks._util.times import DAY_MS, HOUR_MS
from bpm_tasks.sensors.checks.desk import Desk
from bpm_tasks.sensors.checks.switches import is_at, is_like
from bpm_tasks.sensors.events.decisions import SETTLING_MS
from bpm_tasks.sensors.events.states import ON, UNKNOWN, Timeline
from bpm_tasks.sensors.events.steps import LEAST_LUX, Steps

SIZE_SHARE = 0.05


def blind_stretches(
    light: Timeline, presence: Timeline, desk: Desk
) -> Iterator[tuple[int, int, int, str]]:
    """Each one's start, end and state, and what the desk does in it."""
    steps = desk.steps
    at_entry = is_at(steps, presence.starts_ms[presence.observed & (presence.states == ON)])
    seen_lux = np.abs(steps.lux[is_at(steps, light.starts_ms[light.observed])])
    known_lux = float(np.median(seen_lux)) if len(seen_lux) >= 4 else None
    # A threshold outlasts the gaps between downloads.
    whole = light.without((light.states == UNKNOWN) & (light.durations_ms > 0))
    for stretch in np.flatnonzero((whole.states != UNKNOWN) & (whole.durations_ms >= DAY_MS)):
        since_ms, until_ms = int(whole.starts_ms[stretch]), int(whole.ends_ms[stretch])
        state = int(whole.states[stretch])
        inside = (steps.after_ms > since_ms + SETTLING_MS) & (steps.by_ms < until_ms - SETTLING_MS)
        inside &= light.state_at(steps.by_ms) == state
        if size_lux := _lamp_lux(steps.where(inside), at_entry[inside], known_lux):
            yield since_ms, until_ms, state, f"shows steps of {size_lux:.0f} lux"
        elif state == ON and _is_dark_by_night(light, desk, since_ms, until_ms):
            yield since_ms, until_ms, state, "is dark every night"


def _is_dark_by_night(light: Timeline, desk: Desk, since_ms: int, until_ms: int) -> bool:
    inside = (desk.hours_ms >= since_ms) & (desk.hours_ms + HOUR_MS <= until_ms)
    is_dark = desk.highest_lux[inside & (light.state_at(desk.hours_ms) == ON)] <= LEAST_LUX
    return bool(np.count_nonzero(np.diff(is_dark)) > 2)  # A cover comes and goes only once.


def _lamp_lux(steps: Steps, at_entry: Flags, known_lux: float | None) -> float | None:
    """The size of the steps that are a lamp's, if some are.

    Unlike a cloud's they come at entries. Unlike a blind's they keep their size in any daylight.
    """
    rises, falls_lux = steps.lux > 0, -steps.lux[steps.lux < 0]
    # A lamp's falls can be larger than its rises, because it warms up.
    candidates = [
        size
        for size in np.unique(steps.lux[rises].round())
        if is_like(falls_lux, size, 0.4).sum() >= 2
        and (known_lux is None or is_like(size, known_lux, 0.25))
    ]
    for size_lux in sorted(candidates, key=lambda size: -_alike(steps, size).sum()):
        alike = _alike(steps, size_lux)
        entering = alike & at_entry
        share = alike.sum() / (steps.lux > size_lux / 2).sum()  # Of the rises that are not small.
        is_known = known_lux and _alike(steps, known_lux)[alike].all() and at_entry[alike].all()
        least = 2 if is_known else 3 if share >= 0.5 else 5
        is_typical = entering.sum() >= 0.6 * (rises & at_entry).sum()
        daylight_lux = np.sort(steps.lower_lux[entering])
        keeps_its_size = len(daylight_lux) >= 4 and daylight_lux[-2] > 1.5 * daylight_lux[1]
        comes_at_entries = entering.sum() >= max(least, 0.3 * alike.sum())
        # Where it is switched in mid-stay, it still outnumbers the other steps of about its size.
        stands_out = alike.sum() >= 8 and share >= 0.7
        if stands_out or (comes_at_entries and (is_typical or keeps_its_size)):
            return float(np.median(steps.lux[alike]))
    return None


def _alike(steps: Steps, size_lux: float) -> Flags:
    return np.asarray(np.abs(steps.lux - size_lux) <= LEAST_LUX / 2 + SIZE_SHARE * size_lux)
