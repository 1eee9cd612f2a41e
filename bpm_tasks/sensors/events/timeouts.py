"""A motion sensor's time-out: how long it goes on saying "occupied" after the last movement."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.times import SECOND_MS
from bpm_tasks.sensors.events.decisions import BRIDGED_VACANCY_MS
from bpm_tasks.sensors.events.states import OFF, ON, Timeline, without_flicker

# A shorter one is lost in the time that it takes to get from the switch to the door.
SHORTEST_S, LONGEST_S = 30, 1800
SWITCH_TO_DOOR_S, ALIKE_S = 10, 45
LEAST_SHORT_STAYS, LEAST_SWITCH_OFFS = 15, 6


class Timeout(NamedTuple):
    seconds: float
    is_taken_off: bool


def measure_timeout(motion: Timeline, light: Timeline) -> Timeout | None:
    """From the shortest stays, and from how long before each exit the lamp is switched off.

    Taking off five minutes or more would turn every pause into a leave. So that is done only if
    the lamp agrees, which a lamp on a timer never does.
    """
    floor_s, lead_s = _floor_of_stays_s(motion), _lead_of_switch_offs_s(motion, light)
    if lead_s is None:
        return Timeout(floor_s, floor_s * SECOND_MS < BRIDGED_VACANCY_MS) if floor_s else None
    if floor_s and abs(floor_s - lead_s) <= ALIKE_S:
        return Timeout(floor_s, True)
    minutes = round((lead_s - SWITCH_TO_DOOR_S) / 60)
    # One minute may be no more than the interval at which both were sampled.
    return Timeout(60.0 * minutes, True) if minutes > 1 else None


def _floor_of_stays_s(motion: Timeline) -> float:
    """One movement keeps the sensor on for just its time-out: many stays are near it, none under.

    A state that is sampled every minute has such a floor too, but then so do its vacancies.
    """
    is_whole = motion.observed & np.roll(motion.observed, -1)
    stays_s, vacancies_s = (
        np.sort(motion.durations_ms[is_whole & (motion.states == state)]) / SECOND_MS
        for state in (ON, OFF)
    )
    # A few are cut short, as when the logger is read out.
    for shorter, floor_s in enumerate(stays_s[: 2 + len(stays_s) // 100]):
        near = np.searchsorted(stays_s, 2 * floor_s) - shorter
        is_floor = near >= max(LEAST_SHORT_STAYS * max(shorter, 1), len(stays_s) / 10)
        if (
            is_floor
            and SHORTEST_S <= floor_s <= LONGEST_S
            and (vacancies_s < floor_s / 2).sum() >= 3
        ):
            return float(floor_s.round())
    return 0


def _lead_of_switch_offs_s(motion: Timeline, light: Timeline) -> float | None:
    """None unless most of the switch-offs around a stay come equally long before its end."""
    light = without_flicker(light)
    offs_ms = light.starts_ms[light.observed & (light.states == OFF)]
    ends_ms = motion.starts_ms[motion.observed & (motion.states == OFF)]
    end = np.searchsorted(ends_ms, offs_ms - ALIKE_S * SECOND_MS)
    leads_s = (np.append(ends_ms, np.inf)[end] - offs_ms) / SECOND_MS
    leads_s = leads_s[(leads_s <= 0) | (motion.state_at(offs_ms) == ON)]
    if len(leads_s) < LEAST_SWITCH_OFFS or (usual_s := np.median(leads_s)) > LONGEST_S:
        return None
    alike = (np.abs(leads_s - usual_s) <= ALIKE_S).sum()
    return float(usual_s) if alike >= max(LEAST_SWITCH_OFFS, len(leads_s) / 2) else None
