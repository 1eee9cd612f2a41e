"""Simulated rooms whose daylight, lamp or sensor makes the lamp's state hard to tell."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from unittest.mock import patch

import numpy as np
from scipy.signal import lfilter

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.demo.hoboware import coded, hoboware_csv
from bpm_tasks.demo.loggers import U12_STEP_LUX, UX90
from bpm_tasks.demo.office import SimulatedOffice, simulate_office
from bpm_tasks.demo.person import Person
from bpm_tasks.sensors.events import daylight, states
from bpm_tasks.sensors.inference.desk import WEEK_MS, infer_week
from bpm_tasks.sensors.inference.office import InferredLamp
from bpm_tasks.sensors.inference.trace import Trace, by_minute

TICK_MS = 5000  # The truth is worked out this often.


class MotionOnly(UX90):
    def download(self, first_ms, last_ms, utc_offset):
        times_ms = np.unique(np.r_[first_ms, self.motion.times_ms, last_ms].clip(first_ms, last_ms))
        series = {"Occupancy": coded(["0.00", "1.00"], self.motion.at(times_ms).astype(int))}
        return hoboware_csv(self.serial, utc_offset, times_ms, series)


@dataclass(frozen=True, eq=False)
class Room:
    office: SimulatedOffice
    times_ms: np.ndarray
    daylight_lux: np.ndarray
    is_lit: np.ndarray
    readings: Trace

    @property
    def events_ms(self):
        return self.office.events["occurred_at"].dt.as_unit("ms").astype("int64").to_numpy()

    @property
    def measured(self):
        times_ms = np.append(self.times_ms[0], self.office.devices[0].light.times_ms)
        lit = self.office.devices[0].light.at(times_ms)
        return states.timeline(states.StateChannel(times_ms, lit, self.times_ms[[0, -1]]))

    def logged(self, first_serial, measures_lamp=False):
        """The office with the desk's two loggers. The room's sensor must be a U12."""
        _, motion, desk, _ = self.office.devices
        kind = UX90 if measures_lamp else MotionOnly
        levels = (self.readings.lux // U12_STEP_LUX).astype(np.int16)
        devices = (
            kind(str(first_serial), "desk", motion.light, motion.motion),
            replace(
                desk, serial=str(first_serial + 1), times_ms=self.readings.times_ms, levels=levels
            ),
        )
        return replace(self.office, devices=devices)

    def share_errors_lux(self):
        """Of the daylight found at each event that begins with the measured lamp lit."""
        light, times_ms = self.measured, self.readings.times_ms
        lit_ms = self.events_ms[light.state_at(self.events_ms - daylight.LEAD_MS) == states.ON]
        unlit_lux = np.interp(times_ms, self.times_ms, self.daylight_lux)
        with patch.object(daylight, "lamp_share_lux", return_value=0):
            true_lux = daylight.work_area_lux(lit_ms, light, times_ms, unlit_lux)
        errors_lux = np.abs(daylight.work_area_lux(lit_ms, light, *self.readings) - true_lux)
        return errors_lux[~np.isnan(errors_lux)]


def simulate_room(
    seed,
    days=21,
    interval_s=60,
    sky="passing clouds",
    lamp="one level",
    sensor="U12",
    lamp_lux=None,
):
    """Any season, occupant and size of lamp."""
    rng = np.random.default_rng([seed, 13])
    start, drawn_lux = date(2016, 1, 4) + timedelta(int(rng.integers(365))), rng.uniform(150, 600)
    office = simulate_office(
        days=days, seed=seed, habits=Person.at_random(seed), interval_s=60, start=start
    )
    times_ms = np.arange(office.times_ms[0], office.times_ms[-1] + 1, TICK_MS)
    light = office.devices[0].light
    calm_lux = np.interp(times_ms, office.times_ms, office.daylight_lux)
    room = Room(office, times_ms, calm_lux, light.at(times_ms), readings=None)
    room = replace(room, daylight_lux=SKIES[sky](room, rng))
    full_lux = drawn_lux if lamp_lux is None else lamp_lux
    lux = room.daylight_lux + room.is_lit * full_lux * LAMPS[lamp](room, light, rng)
    every = interval_s * 1000 // TICK_MS
    return replace(room, readings=Trace(times_ms[::every], SENSORS[sensor](lux, every, rng)))


def _held(times_ms, changes_ms, values):
    return values[np.searchsorted(changes_ms, times_ms)]


def _smoothed(values, seconds):
    keep = np.exp(-TICK_MS / 1000 / seconds)
    return lfilter([1 - keep], [1, -keep], values)


def _shade(room, rng, every_min):
    count = 2 * int(np.ptp(room.times_ms) / every_min / MINUTE_MS)
    edges_ms = room.times_ms[0] + np.cumsum(rng.exponential(every_min * MINUTE_MS, count))
    depths = np.where(np.arange(count + 1) % 2, rng.uniform(0.3, 0.9, count + 1), 1)
    return _held(room.times_ms, edges_ms, depths)


def _passing_clouds(room, rng):
    """On two days in three, clouds cross the sun, each rim in about a minute."""
    day = (room.times_ms - room.times_ms[0]) // DAY_MS
    is_cloudy = (rng.random(day[-1] + 1) < 2 / 3)[day]
    return room.daylight_lux * np.where(is_cloudy, _smoothed(_shade(room, rng, 12), 30), 1)


def _restless(room, rng):
    noise = _smoothed(rng.normal(size=len(room.times_ms)), 600)
    return room.daylight_lux * np.exp(0.35 * noise / noise.std())


def _blinds(room, rng, closed=(0.15, 0.6)):
    """They are closed at each departure, opened at each arrival, and moved now and then between."""
    kinds = room.office.events["kind"].to_numpy()
    shut = rng.uniform(*closed)
    is_shut = np.append(True, (kinds == "departure") | (rng.random(len(kinds)) < 0.15))
    moved_ms = room.events_ms + rng.integers(-60_000, 180_000, len(kinds))
    return room.daylight_lux * _held(room.times_ms, np.sort(moved_ms), np.where(is_shut, shut, 1))


def _sun_patch(room, rng):
    """It crosses the sensor at the same hour of each clear day."""
    day, of_day_ms = np.divmod(room.times_ms - room.times_ms[0], DAY_MS)
    is_in = np.abs(of_day_ms - rng.uniform(9, 15) * HOUR_MS) < rng.uniform(10, 45) * MINUTE_MS
    is_in &= (rng.random(day[-1] + 1) < 0.6)[day]
    return room.daylight_lux * (1 + rng.uniform(0.5, 6) * _smoothed(is_in, 20))


def _louvres(room, rng):
    """A motor halves the light each time that it has doubled, from 300 lux."""
    return room.daylight_lux / 2 ** np.ceil(np.log2(room.daylight_lux.clip(min=300) / 300))


def _street_lamp(room, rng):
    return _passing_clouds(room, rng) + rng.uniform(10, 40) * (room.daylight_lux < 5)


def _set_at_switches(levels, turned_every_h=np.inf):
    def output(room, light, rng):
        count = int(np.ptp(room.times_ms) / HOUR_MS / turned_every_h)
        changes_ms = np.union1d(light.times_ms, rng.choice(room.times_ms, count))
        lasting = np.diff(changes_ms, prepend=0, append=2**62) > 10_000  # Flicker sets no level.
        changes_ms = changes_ms[lasting[:-1] & lasting[1:]]
        return _held(room.times_ms, changes_ms, levels(rng, len(changes_ms) + 1))

    return output


def _warming(room, light, rng):
    return 0.6 + 0.4 * _smoothed(light.at(room.times_ms), 120)


def _fading(room, light, rng):
    """It takes three minutes to come up."""
    ticks = 3 * MINUTE_MS // TICK_MS
    return lfilter(np.ones(ticks) / ticks, 1, room.is_lit)


def _daylight_linked(room, light, rng):
    """It dims as the daylight rises, to a tenth at 500 lux."""
    return (1 - _smoothed(room.daylight_lux, 60) / 550).clip(min=0.1)


def _dimmed(rng, count):
    return rng.uniform(0.25, 1.25, count)


def _noisy(lux, rng, share=0.005):
    return lux * rng.normal(1, share, len(lux))


def _u12(lux, every, rng):
    return (_noisy(lux[::every], rng) // U12_STEP_LUX + 0.5) * U12_STEP_LUX


def _shaded(lux, every, rng):
    """Now and then someone leans over the sensor, or lays a paper on it, for some minutes."""
    left = np.ones(len(lux))
    for at in rng.choice(len(lux), len(lux) * TICK_MS // (3 * HOUR_MS)):
        left[at : at + int(rng.exponential(5 * MINUTE_MS / TICK_MS))] = rng.uniform(0.3, 0.8)
    return _u12(lux * left, every, rng)


def _on_change(lux, every, rng):
    """It reports only what differs by 10% and 10 lux from its last report."""
    held = lux[::every].tolist()
    for at in range(1, len(held)):
        if abs(held[at] - held[at - 1]) < max(10, 0.1 * held[at - 1]):
            held[at] = held[at - 1]
    return np.round(held)


SKIES = {
    "calm": lambda room, rng: room.daylight_lux,
    "passing clouds": _passing_clouds,
    "sharp clouds": lambda room, rng: room.daylight_lux * _shade(room, rng, 12),
    "restless": _restless,
    "blinds": _blinds,
    "blackout blinds": lambda room, rng: _blinds(room, rng, (0.01, 0.08)),
    "sun patch": _sun_patch,
    "windowless": lambda room, rng: 0 * room.daylight_lux,
    "louvres": _louvres,
    "street lamp": _street_lamp,
}
LAMPS = {
    "one level": lambda room, light, rng: 1,
    "warms up": _warming,
    "three levels": _set_at_switches(lambda rng, count: rng.choice([1 / 3, 2 / 3, 1], count)),
    "dimmer": _set_at_switches(_dimmed),
    "dimmer, turned while lit": _set_at_switches(_dimmed, turned_every_h=4),
    "fades in": _fading,
    "daylight-linked": _daylight_linked,
}
SENSORS = {
    "U12": _u12,
    "noisy": lambda lux, every, rng: _noisy(lux[::every] + 5, rng, 0.03),
    "coarse": lambda lux, every, rng: 25 * np.round(lux[::every] / 25),
    "averaging": lambda lux, every, rng: _u12(
        np.convolve(lux, np.ones(every) / every)[: len(lux)], every, rng
    ),
    "on change": _on_change,
    "shaded": _shaded,
}


def infer(*desks):
    """The lamp's timeline from the whole of these desks' readings."""
    first, last = (pick(desk.times_ms[at] for desk in desks) for pick, at in ((min, 0), (max, -1)))
    weeks = range(first // WEEK_MS, last // WEEK_MS + 1)
    each = []
    for readings in desks:
        minutes = by_minute(readings)
        each.append([part for week in weeks for part in infer_week(week, minutes, readings)])
    return InferredLamp.of(each).timeline


def known_and_wrong(light, times_ms, is_lit):
    """The share of these moments whose state is known, and the share of those that is wrong."""
    found = light.state_at(times_ms)
    is_known = found != states.UNKNOWN
    return is_known.mean(), (found != is_lit)[is_known].sum() / max(is_known.sum(), 1)
