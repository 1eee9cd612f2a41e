"""A simulated office's record, straight from its truth, with no files and no warehouse."""

from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bpm_tasks.demo.office import TIMEZONE
from bpm_tasks.demo.person import Person
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.lamp.changes import latest_change
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.decisions import bridged
from bpm_tasks.sensors.events.recording import Recording


def record_of(office, until=None):
    door, desk = office.devices[:2]
    span_ms = office.times_ms[[0, -1]]

    def timeline(toggles):
        times_ms = np.append(span_ms[0], toggles.times_ms)
        return states.timeline(states.StateChannel(times_ms, toggles.at(times_ms), span_ms))

    recording = Recording(
        bridged(states.any_on([timeline(door.motion), timeline(desk.motion)])),
        states.without_flicker(timeline(door.light)),
        [],
        pd.DataFrame({"ms": office.times_ms, "lux": office.daylight_lux})[::10],
    )
    events = office.events.assign(
        day=office.events["occurred_at"].dt.tz_convert(office.timezone).dt.date,
        absence_s=-office.events["occurred_at"].diff(-1).dt.total_seconds(),
    )
    return recording.record(events[events["day"] < until] if until else events, None)


@dataclass(frozen=True)
class ChangingPerson(Person):
    before: Person = field(default_factory=Person)
    after: Person = field(default_factory=Person)
    on: date = date(2016, 12, 2)  # Ten weeks after the simulated office opens.

    def at(self, time):
        return self.before if time.astimezone(ZoneInfo(TIMEZONE)).date() < self.on else self.after

    def __call__(self, situation):
        return self.at(situation.time)(situation)

    def switches_in_stay(self, times_s, *rest):
        return self.at(datetime.fromtimestamp(times_s[0], UTC)).switches_in_stay(times_s, *rest)


CHANGES = {
    "threshold": {"threshold_lux": (200, 800)},
    "leaving": {"tolerated_absence_min": (10, 180)},
    "both": {"threshold_lux": (200, 800), "tolerated_absence_min": (10, 180)},
}


def changing_person(change, seed):
    """Even seeds change one way, and odd seeds the other."""
    person = Person.at_random(seed)
    before, after = (
        replace(person, **{name: pair[(seed + step) % 2] for name, pair in CHANGES[change].items()})
        for step in (0, 1)
    )
    return ChangingPerson(before=before, after=after, seed=seed)


def found_change(record):
    first_day = latest_change(record, lightswitch_table(hunt, FACTORS), min_events=30, min_days=5)
    return first_day and date.fromordinal(first_day)
