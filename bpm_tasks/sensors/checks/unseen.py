"""Motion sensors that miss someone, as the lamp's switches show."""

from collections.abc import Iterator

import numpy as np

from bpm_tasks._util.times import DAY_MS, MINUTE_MS
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.checks.switches import Switches
from bpm_tasks.sensors.events.decisions import BRIDGED_VACANCY_MS, DEPARTURE_MS, SETTLING_MS
from bpm_tasks.sensors.events.states import OFF, ON, Timeline
from bpm_tasks.sensors.events.steps import Steps

LEAST_PASSAGES = 3


def false_events_ms(light: Timeline, presence: Timeline, steps: Steps) -> Iterator[int]:
    """The exits and entries around such switches.

    The entry is false if the lamp is still lit at it: the occupant had come earlier. The exit is
    false, or of the wrong kind, if the switch came within the hours of a leave.
    """
    switches = Switches.of(light)
    on_ms = switches.times_ms[switches.on & switches.shown_by(steps, CLOCK_SKEW_MS)]
    if not len(on_ms) or not len(presence.states):
        return
    stretch = (np.searchsorted(presence.starts_ms, on_ms, side="right") - 1).clip(min=0)
    left_ms, back_ms = presence.starts_ms[stretch], presence.ends_ms[stretch]
    is_unseen = presence.states[stretch] == OFF
    is_unseen &= (on_ms - left_ms > SETTLING_MS) & (back_ms - on_ms > SETTLING_MS)
    # Lamps that a clock switches on come at the same minute on several days.
    of_day_ms = on_ms[is_unseen] % DAY_MS
    is_unseen[is_unseen] = (np.abs(of_day_ms - of_day_ms[:, None]) <= MINUTE_MS).sum(axis=1) < 3
    off_ms = light.ends_ms[np.searchsorted(light.starts_ms, on_ms)]
    false_entry = is_unseen & (off_ms > back_ms) & (back_ms - on_ms < DEPARTURE_MS)
    # A cleaner's switch is followed by no entry.
    false_exit = is_unseen & (on_ms - left_ms < DEPARTURE_MS) & (back_ms - on_ms < DEPARTURE_MS)
    false_exit &= presence.observed[stretch]
    yield from np.union1d(back_ms[false_entry], left_ms[false_exit]).tolist()


def sees_only_passages(light: Timeline, presence: Timeline) -> bool:
    """A sensor at the door that cannot see the desk takes each passage for a stay.

    Then nearly every stay is brief, and the lamp burns in the vacancies until a passage ends that.
    """
    stays = np.flatnonzero(presence.observed & (presence.states == ON))
    is_brief = presence.durations_ms[stays] < BRIDGED_VACANCY_MS
    lit_before = light.state_at(presence.starts_ms[stays] - SETTLING_MS) == ON
    unlit_after = light.state_at(presence.ends_ms[stays] + SETTLING_MS) == OFF
    switched_off = (is_brief & lit_before & unlit_after).sum()
    return bool(switched_off >= LEAST_PASSAGES and is_brief.mean() >= 0.8)
