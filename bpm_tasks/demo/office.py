"""A seeded simulation of the paper's office: one occupant, one lamp and four HOBO loggers."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Flags, Floats, Times
from bpm_tasks._util.times import HOUR_MS, SECOND_MS, DateOrder
from bpm_tasks.demo.downloads import Export, downloads
from bpm_tasks.demo.habits import Habits, follows_experiment
from bpm_tasks.demo.loggers import U12, UX90, u12_levels
from bpm_tasks.demo.occupant import simulate_behaviour, with_flicker
from bpm_tasks.demo.presence import simulate_motion, simulate_stays
from bpm_tasks.demo.sky import simulate_sky
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS

TIMEZONE = "America/Chicago"
DOWNLOAD_EVERY_H = 48
OVERLAP_S = 600


@dataclass(frozen=True, eq=False)
class SimulatedOffice:
    """The truth about a simulated office, and its loggers' files.

    `events` holds the true events that the recording can settle. The arrays hold the truth at
    each of `times_ms`, in UTC epoch milliseconds.
    """

    events: pd.DataFrame
    times_ms: Times
    daylight_lux: Floats  # on the desk, without the lamp
    window_lux: Floats
    presence: Flags
    lamp_on: Flags
    devices: tuple[U12 | UX90, ...]
    timezone: str = TIMEZONE
    # A lab needs this setting: a UX90 file of an empty office has too few rows to show it.
    date_order: DateOrder = "mdy"

    @property
    def loggers(self) -> list[tuple[str, str]]:
        """Each logger's serial and place."""
        return [(device.serial, device.place) for device in self.devices]

    def exports(
        self, download_every_h: float = DOWNLOAD_EVERY_H, overlap_s: int = OVERLAP_S
    ) -> Iterator[Export]:
        """The loggers' files in download order; every 24 hours gives them day by day."""
        span_ms = int(self.times_ms[0]), int(self.times_ms[-1])
        every_ms = round(download_every_h * HOUR_MS / SECOND_MS) * SECOND_MS
        zone = ZoneInfo(self.timezone)
        return downloads(self.devices, span_ms, zone, every_ms, overlap_s * SECOND_MS)

    def write_exports(
        self, folder: Path, download_every_h: float = DOWNLOAD_EVERY_H, overlap_s: int = OVERLAP_S
    ) -> list[Path]:
        return [export.write(folder) for export in self.exports(download_every_h, overlap_s)]


def simulate_office(
    *,
    days: int = 35,
    seed: int = 0,
    habits: Habits = follows_experiment,
    start: date = date(2016, 9, 23),
    interval_s: int = 5,
    first_serial: int = 10000001,
    lamp_lux: float = 400,
    off_after_min: float | None = None,
) -> SimulatedOffice:
    """Simulate whole days from local midnight. A seed fixes presence and weather for any habits."""
    if days < 1 or not 1 <= interval_s <= 3600:
        raise ValueError("Simulate at least one day, at an interval of 1 to 3,600 seconds.")
    sky_rng, stay_rng, decision_rng, sensor_rng = np.random.default_rng(seed).spawn(4)
    opening = datetime.combine(start, time(), ZoneInfo(TIMEZONE))
    midnights = [opening + timedelta(days=day) for day in range(days + 1)]
    first_ms, last_ms = (int(midnights[day].timestamp()) * SECOND_MS for day in (0, -1))
    times_ms = np.arange(first_ms, last_ms + 1, interval_s * SECOND_MS)

    sky = simulate_sky(first_ms, last_ms, sky_rng)
    stays = simulate_stays(midnights[:-1], stay_rng)
    motion = simulate_motion(stays, stay_rng)
    behaviour = simulate_behaviour(stays, sky, habits, decision_rng, off_after_min)
    events, lamp = behaviour.events, behaviour.lamp(decision_rng)
    light = with_flicker(lamp, stays, sensor_rng)

    def desk_lux_at(times_ms: Times) -> Floats:
        return sky.desk_lux_at(times_ms) + lamp_lux * light.at(times_ms)

    serials = [str(first_serial + number) for number in range(4)]
    desk_levels = u12_levels(times_ms, desk_lux_at, sensor_rng)
    window_levels = u12_levels(times_ms, sky.window_lux_at, sensor_rng)
    last_known_departure = pd.Timestamp(int(times_ms[-1]) - DEPARTURE_MS, unit="ms", tz="UTC")
    waiting = (events["kind"] == "departure") & (events["occurred_at"] > last_known_departure)
    return SimulatedOffice(
        events=events[~waiting].reset_index(drop=True),
        times_ms=times_ms,
        daylight_lux=sky.desk_lux_at(times_ms),
        window_lux=sky.window_lux_at(times_ms),
        presence=motion.presence.at(times_ms),
        lamp_on=lamp.at(times_ms),
        devices=(
            UX90(serials[0], "door", light, motion.door),
            UX90(serials[1], "desk", light, motion.desk),
            U12(serials[2], "desk", "Lux", times_ms, desk_levels),
            U12(serials[3], "window", "lum/ft²", times_ms, window_levels),
        ),
    )
