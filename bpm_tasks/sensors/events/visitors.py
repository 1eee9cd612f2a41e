"""Telling the occupant's stays from those of a cleaner or a guard."""

from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.arrays import Flags
from bpm_tasks._util.times import MINUTE_MS, from_ms
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS, SETTLING_MS, bridged
from bpm_tasks.sensors.events.states import OFF, ON, Timeline, previous_states, without_flicker

VISIT_UNDER_MS = 15 * MINUTE_MS
VISIT_APART_MS = 30 * MINUTE_MS
LONGEST_TIMER_MS = 60 * MINUTE_MS
WORKING_HOURS = range(7, 18)


def occupant_presence(occupancy: Timeline, light: Timeline, zone: ZoneInfo) -> Timeline:
    """Without brief vacancies, and without a cleaner's or a guard's visits.

    A visit is a brief stay out of working hours, well inside an absence that lasts the night.
    One that starts the lamp's timer is kept, because that lamp burns as long for anybody.
    """
    presence = bridged(occupancy)
    is_brief = (presence.states == ON) & (previous_states(presence.states) == OFF)
    is_brief &= presence.durations_ms < VISIT_UNDER_MS
    for stay in np.flatnonzero(is_brief):
        hour = from_ms(presence.starts_ms[stay]).astimezone(zone).hour
        is_brief[stay] = hour not in WORKING_HOURS
    is_brief &= ~_starts_a_timer(presence, without_flicker(light))
    if not is_brief.any():
        return presence
    longer = presence.without(is_brief)
    absence = np.searchsorted(longer.starts_ms, presence.starts_ms, side="right") - 1
    left_ms, back_ms = longer.starts_ms[absence], longer.ends_ms[absence]
    # While the absence is still being recorded, its events wait.
    is_open = ~np.append(longer.observed, False)[absence + 1]
    lasts = (back_ms - left_ms >= DEPARTURE_MS) & (back_ms - presence.ends_ms >= VISIT_APART_MS)
    is_apart = presence.starts_ms - left_ms >= VISIT_APART_MS
    return presence.without(is_brief & is_apart & (lasts | is_open))


def _starts_a_timer(presence: Timeline, light: Timeline) -> Flags:
    """For each stretch, whether the lamp is lit after it, and goes off soon with nobody there."""
    after_ms = presence.ends_ms + SETTLING_MS
    next_change = np.searchsorted(light.starts_ms, after_ms, side="right")
    off_ms = np.append(light.starts_ms, np.iinfo(np.int64).max)[next_change]
    by_ms = np.minimum(presence.ends_ms + LONGEST_TIMER_MS, np.roll(presence.ends_ms, -1))
    is_lit = light.state_at(after_ms) == ON
    return np.asarray(is_lit & (off_ms <= by_ms) & (light.state_at(off_ms) == OFF))
