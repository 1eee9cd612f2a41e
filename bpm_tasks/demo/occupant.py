"""The simulated occupant's decisions, and what they do to the lamp."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from bpm_tasks._util.times import SECOND_MS
from bpm_tasks.demo.habits import Habits, Situation
from bpm_tasks.demo.presence import Stay, Toggles
from bpm_tasks.demo.sky import Sky
from bpm_tasks.sensors.events.daylight import outdoor_level


def simulate_events(
    stays: list[Stay], sky: Sky, habits: Habits, rng: np.random.Generator
) -> pd.DataFrame:
    """Each entry and exit, with the daylight at that moment and the decision taken."""
    rows = []
    entry_kind = "arrival"
    for stay in stays:
        going_home = stay.leave == "none"
        rows.append((stay.entry_s, entry_kind, True, "none"))
        rows.append((stay.exit_s, "departure" if going_home else "leave", False, stay.leave))
        entry_kind = "arrival" if going_home else "return"

    times_ms = np.array([row[0] for row in rows], dtype=np.int64) * SECOND_MS
    outdoor = outdoor_level(sky.window_lux_at(times_ms))
    daylight_lux = sky.desk_lux_at(times_ms)
    lamp_on = [False]
    for (time_s, kind, occupied, leave), level, lux in zip(
        rows, outdoor, daylight_lux, strict=True
    ):
        time = datetime.fromtimestamp(time_s, UTC)
        chance = habits(Situation(time, kind, occupied, leave, level, float(lux), lamp_on[-1]))
        lamp_on.append(bool(rng.random() < chance))

    events = pd.DataFrame(rows, columns=["occurred_at", "kind", "occupied", "leave"])
    return events.assign(
        occurred_at=pd.to_datetime(times_ms, unit="ms", utc=True),
        outdoor=outdoor,
        work_area_lux=daylight_lux,
        light_on=np.array(lamp_on[1:], dtype=bool),
    )


def simulate_lamp(events: pd.DataFrame, rng: np.random.Generator) -> Toggles:
    """The switch is mostly pressed just after coming in, or just before going out."""
    times_ms = events["occurred_at"].dt.as_unit("ms").astype("int64").to_numpy()
    inside_s = rng.integers(-5, 25, len(events))
    pressed_ms = times_ms + np.where(events["occupied"], inside_s, -inside_s) * SECOND_MS
    switched = np.diff(events["light_on"].to_numpy(), prepend=False)
    return Toggles(pressed_ms[switched])


def with_flicker(lamp: Toggles, stays: list[Stay], rng: np.random.Generator) -> Toggles:
    """The light as the loggers see it: in some stays it flips for a few seconds."""
    flips_s: list[int] = []
    for stay in stays:
        if rng.random() < 0.4:
            start_s = int(rng.integers(stay.entry_s + 60, stay.exit_s - 60))
            flips_s += [start_s, start_s + int(rng.integers(1, 5))]
    return Toggles(np.union1d(lamp.times_ms, Toggles.from_seconds(flips_s).times_ms))
