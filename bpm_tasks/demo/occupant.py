"""The simulated occupant's decisions, and what they do to the lamp."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from bpm_tasks._util.times import SECOND_MS
from bpm_tasks.demo.habits import Habits, Situation
from bpm_tasks.demo.person import Person
from bpm_tasks.demo.presence import HOUR_S, MINUTE_S, Stay, Toggles
from bpm_tasks.demo.sky import Sky
from bpm_tasks.sensors.events.daylight import outdoor_level

CLEANER_AT_UTC_S = 4 * HOUR_S  # 22:00 or 23:00 in the simulated office.


class Behaviour(NamedTuple):
    events: pd.DataFrame  # Each entry and exit, with its daylight and its true `chance`.
    switches_between_s: list[int]  # In stays and in absences.

    def lamp(self, rng: np.random.Generator) -> Toggles:
        """At an event, the switch is mostly pressed just after coming in, or before going out."""
        events = self.events
        times_ms = events["occurred_at"].dt.as_unit("ms").astype("int64").to_numpy()
        inside_s = rng.integers(-5, 25, len(events))
        pressed_ms = times_ms + np.where(events["occupied"], inside_s, -inside_s) * SECOND_MS
        at_events_ms = pressed_ms[events["light_on"] != events["light_before"]]
        return Toggles(
            np.union1d(at_events_ms, Toggles.from_seconds(self.switches_between_s).times_ms)
        )


def simulate_behaviour(
    stays: list[Stay],
    sky: Sky,
    habits: Habits,
    rng: np.random.Generator,
    off_after_min: float | None = None,
) -> Behaviour:
    times_ms = np.array([stay[:2] for stay in stays], dtype=np.int64).ravel() * SECOND_MS
    outdoor, daylight_lux = outdoor_level(sky.window_lux_at(times_ms)), sky.desk_lux_at(times_ms)
    rows: list[tuple[str, bool, str, bool, bool, float]] = []
    switches_s: list[int] = []
    is_lit, entry_kind = False, "arrival"

    def decide(time_s: int, kind: str, leave: str, absence_s: float = 0) -> bool:
        at, occupied = len(rows), kind in ("arrival", "return")
        time, lux = datetime.fromtimestamp(time_s, UTC), float(daylight_lux[at])
        chance = habits(Situation(time, kind, occupied, leave, outdoor[at], lux, is_lit, absence_s))
        rows.append((kind, occupied, leave, lit := bool(rng.random() < chance), is_lit, chance))
        return lit

    for stay, following in zip(stays, [*stays[1:], None], strict=False):
        back_s = following.entry_s if following else stay.exit_s + 15 * HOUR_S
        is_lit = decide(stay.entry_s, entry_kind, "none")
        if isinstance(habits, Person):
            # Nearer to an event than this, a switch would be part of that event.
            minutes_s = np.arange(stay.entry_s + 4 * MINUTE_S, stay.exit_s - 4 * MINUTE_S, 60.0)
            lux = sky.desk_lux_at(minutes_s.astype(np.int64) * SECOND_MS)
            in_stay_s = habits.switches_in_stay(minutes_s, lux, is_lit, rng)
            switches_s += in_stay_s
            is_lit ^= len(in_stay_s) % 2 == 1
        going_home = stay.leave == "none"
        kind = "departure" if going_home else "leave"
        is_lit = decide(stay.exit_s, kind, stay.leave, back_s - stay.exit_s)
        if is_lit and (off_s := _switched_off_s(stay, habits, off_after_min, rng)) < back_s - 30:
            switches_s.append(int(off_s))
            is_lit = False
        entry_kind = "arrival" if going_home else "return"

    columns = ["kind", "occupied", "leave", "light_on", "light_before", "chance"]
    events = pd.DataFrame(rows, columns=columns).astype({"light_on": bool, "light_before": bool})
    occurred_at = pd.to_datetime(times_ms, unit="ms", utc=True)
    return Behaviour(
        events.assign(occurred_at=occurred_at, outdoor=outdoor, work_area_lux=daylight_lux),
        switches_s,
    )


def _switched_off_s(
    stay: Stay, habits: Habits, off_after_min: float | None, rng: np.random.Generator
) -> float:
    """When a timer or a cleaner would switch off a lamp that was left on."""
    if off_after_min:
        return stay.exit_s + off_after_min * MINUTE_S
    if isinstance(habits, Person) and habits.has_cleaner and rng.random() < 0.8:
        wait_s = (CLEANER_AT_UTC_S - stay.exit_s) % (24 * HOUR_S)
        return stay.exit_s + wait_s + rng.uniform(5 * MINUTE_S, HOUR_S)
    return np.inf


def with_flicker(lamp: Toggles, stays: list[Stay], rng: np.random.Generator) -> Toggles:
    """The light as the loggers see it: in some stays it flips for a few seconds."""
    flips_s: list[int] = []
    for stay in stays:
        if rng.random() < 0.4:
            start_s = int(rng.integers(stay.entry_s + 60, stay.exit_s - 60))
            flips_s += [start_s, start_s + int(rng.integers(1, 5))]
    return Toggles(np.setxor1d(lamp.times_ms, Toggles.from_seconds(flips_s).times_ms))
