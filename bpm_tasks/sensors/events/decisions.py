"""The occupant's comings and goings, and the light's state after each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks._util.times import HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.states import (
    FLICKER_MS,
    OFF,
    ON,
    UNKNOWN,
    Timeline,
    previous_states,
    without_flicker,
)

BRIDGED_VACANCY_MS = 5 * MINUTE_MS
LONG_LEAVE_MS = HOUR_MS
DEPARTURE_MS = 6 * HOUR_MS
SETTLING_MS = 3 * MINUTE_MS


@dataclass(frozen=True, eq=False)
class Decisions:
    """Parallel arrays in time order, one entry for each event."""

    times_ms: Times
    kind: NDArray[np.object_]  # arrival, return, leave or departure
    occupied: Flags
    leave: NDArray[np.object_]  # none, short or long
    light_on: Floats  # 0, 1, or NaN where the light's state is not known
    light_before: Floats  # the same, before the occupant could have reached the switch

    def __len__(self) -> int:
        return len(self.times_ms)


def decisions(occupancy: Timeline, light: Timeline) -> Decisions:
    """Every observed entry and exit whose kind and outcome the recording has settled."""
    presence = bridged(occupancy)
    entries = presence.observed & (presence.states == ON)
    exits = presence.observed & (presence.states == OFF)
    # The last stretch is always unknown, so nothing wraps around in a roll.
    away_for_good = (presence.states == OFF) & (presence.durations_ms >= DEPARTURE_MS)
    leaves = exits & np.roll(entries, -1) & ~away_for_good

    kind = np.full(len(entries), "", dtype=object)
    kind[entries & np.roll(away_for_good, 1)] = "arrival"
    kind[np.roll(leaves, 1)] = "return"
    kind[leaves] = "leave"
    kind[exits & away_for_good] = "departure"
    leave = np.full(len(entries), "none", dtype=object)
    leave[leaves] = "short"
    leave[leaves & (presence.durations_ms >= LONG_LEAVE_MS)] = "long"

    settled_ms = presence.starts_ms + SETTLING_MS
    cut_short = np.roll(presence.observed, -1) & (presence.ends_ms <= settled_ms)
    settled_ms[cut_short] = presence.ends_ms[cut_short] - 1
    events = (kind != "") & ~_waiting(presence, settled_ms, cut_short)

    before_ms = np.maximum(presence.starts_ms - SETTLING_MS, np.insert(settled_ms, 0, 0)[:-1])
    light_states = without_flicker(light).state_at(np.array([settled_ms, before_ms])[:, events])
    light_on, light_before = np.where(light_states == UNKNOWN, np.nan, light_states.astype(float))
    return Decisions(
        times_ms=presence.starts_ms[events],
        kind=kind[events],
        occupied=entries[events],
        leave=leave[events],
        light_on=light_on,
        light_before=light_before,
    )


def bridged(occupancy: Timeline) -> Timeline:
    """Without the vacancies that are too brief to be a leave."""
    states = occupancy.states
    between_presences = (states == OFF) & (previous_states(states) == ON)
    between_presences &= np.roll(states, -1) == ON
    return occupancy.without(between_presences & (occupancy.durations_ms < BRIDGED_VACANCY_MS))


def _waiting(presence: Timeline, settled_ms: Times, cut_short: Flags) -> Flags:
    """The events whose outcome the next download could still change."""
    recorded_until_ms = presence.starts_ms[-1:]
    may_be_flicker = settled_ms + FLICKER_MS > recorded_until_ms
    next_may_be_bridged = (
        cut_short
        & (presence.states == ON)
        & (presence.ends_ms + BRIDGED_VACANCY_MS > recorded_until_ms)
    )
    return np.asarray(may_be_flicker | next_may_be_bridged)
