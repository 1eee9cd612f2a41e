"""Simulated offices whose loggers fail in ordinary ways, and sound ones that are hard to judge."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.demo import habits
from bpm_tasks.demo.loggers import U12, U12_STEP_LUX, u12_levels
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.demo.person import Person
from bpm_tasks.demo.presence import Toggles

DAYS = 18
LATER_DAY = 6  # A download begins then.
LAMP_LUX = 330
DOOR, DESK, LUX, WINDOW = range(4)


def office_of(seed, **options):
    options = {"habits": Person.at_random(seed), "interval_s": 60, "lamp_lux": LAMP_LUX} | options
    return simulate_office(days=DAYS, seed=seed, first_serial=1000 * (seed + 1), **options)


def with_devices(office, changed):
    devices = tuple(changed.get(at, device) for at, device in enumerate(office.devices))
    return replace(office, devices=devices)


def day_ms(office, day):
    return int(office.times_ms[0] + day * DAY_MS)


def restamped(download, header_from):
    """The rows of one export under the two header lines of another."""
    return b"\r\n".join(header_from.split(b"\r\n", 2)[:2] + download.split(b"\r\n", 2)[2:])


@dataclass(frozen=True, eq=False)
class WrongClock(U12):
    ahead: timedelta
    since_ms: int
    until_ms: int

    def download(self, first_ms, last_ms, utc_offset):
        right = super().download(first_ms, last_ms, utc_offset)
        if not self.since_ms < last_ms <= self.until_ms:
            return right
        return restamped(super().download(first_ms, last_ms, utc_offset + self.ahead), right)


def wrong_clock(office, minutes, since_day=0, until_day=DAYS, device=LUX):
    span_ms = day_ms(office, since_day), day_ms(office, until_day)
    wrong = WrongClock(*vars(office.devices[device]).values(), timedelta(minutes=minutes), *span_ms)
    return with_devices(office, {device: wrong})


def wrong_threshold(office, says_on, since_day=0):
    def blind(device):
        since_ms = day_ms(office, since_day) - 1
        kept_ms = device.light.times_ms[device.light.times_ms < since_ms]
        flip_ms = [since_ms] * (len(kept_ms) % 2 != says_on)
        return replace(device, light=Toggles(np.append(kept_ms, flip_ms).astype(np.int64)))

    return with_devices(office, {at: blind(office.devices[at]) for at in (DOOR, DESK)})


def covered(office, since_day=0, until_day=DAYS):
    desk = office.devices[LUX]
    is_covered = (desk.times_ms >= day_ms(office, since_day)) & (
        desk.times_ms <= day_ms(office, until_day)
    )
    flicker = np.random.default_rng(0).integers(2, size=len(desk.levels))
    return with_devices(
        office, {LUX: replace(desk, levels=np.where(is_covered, flicker, desk.levels))}
    )


def with_cleaner(office):
    """Every night at 22:00, for eight minutes."""
    starts_ms = day_ms(office, 0) + np.arange(DAYS) * DAY_MS + 22 * HOUR_MS
    visits_ms = np.append(starts_ms, starts_ms + 8 * MINUTE_MS)
    door = office.devices[DOOR]
    return with_devices(
        office, {DOOR: replace(door, motion=Toggles(np.union1d(door.motion.times_ms, visits_ms)))}
    )


def with_timeout(office, timeout_s):
    """One sensor, that sees a movement every minute or so and then stays on for its time-out."""
    rng, true_ms = (
        np.random.default_rng(0),
        office.events["occurred_at"].dt.as_unit("ms").astype("int64"),
    )
    true_ms = np.append(true_ms, office.devices[DOOR].motion.times_ms[-1:])  # The last exit waits.
    moves_ms = [
        np.append(
            entry + np.cumsum(np.append(0, rng.integers(1, timeout_s + 100, 3000))) * 1000, exit_
        ).clip(max=exit_)
        for entry, exit_ in zip(true_ms[::2], true_ms[1::2], strict=False)
    ]
    moves_ms = np.unique(np.concatenate([*moves_ms, true_ms[1::2] - 3000]))
    rests = np.diff(moves_ms) > 1000 * timeout_s
    on_ms, off_ms = (
        moves_ms[np.append(True, rests)],
        moves_ms[np.append(rests, True)] + 1000 * timeout_s,
    )
    desk = replace(office.devices[DESK], motion=Toggles(np.union1d(on_ms, off_ms)))
    return replace(office, devices=(desk, *office.devices[LUX:]))


def windowless_and_missed(seed):
    """The motion sensors miss the first 70 minutes of every other day's first stay."""
    office = office_of(seed, habits=lambda situation: float(situation.occupied))
    arrivals = (
        office.events.query("kind == 'arrival'")["occurred_at"].dt.as_unit("ms").astype("int64")
    )
    exits = office.events["occurred_at"].dt.as_unit("ms").astype("int64").shift(-1)[arrivals.index]
    seconds_ms = np.arange(day_ms(office, 0), day_ms(office, DAYS), 1000)
    is_missed = np.zeros(len(seconds_ms), bool)
    for entry_ms, exit_ms in list(zip(arrivals, exits, strict=True))[::2]:
        is_missed |= (seconds_ms >= entry_ms) & (
            seconds_ms < min(entry_ms + 70 * MINUTE_MS, exit_ms - 9 * MINUTE_MS)
        )

    def missing(device):
        seen = device.motion.at(seconds_ms) & ~is_missed
        return replace(device, motion=Toggles(seconds_ms[1:][np.diff(seen)]))

    levels = (office.lamp_on * LAMP_LUX / U12_STEP_LUX).astype(np.int16)
    changed = {at: missing(office.devices[at]) for at in (DOOR, DESK)}
    office = with_devices(office, changed | {LUX: replace(office.devices[LUX], levels=levels)})
    return replace(office, events=office.events.assign(work_area_lux=4.0))


def sound_but_rough(seed):
    """Clouds with sharp edges, blinds that move as people come and go, and any lamp or interval."""
    rng = np.random.default_rng([seed, 12])
    lamp_lux = rng.choice([60, 330, 700])
    office = office_of(
        seed,
        habits=[Person.at_random(seed), habits.follows_hunt, habits.prefers_daylight, lambda _: 0][
            seed % 4
        ],
        interval_s=[5, 60, 60, 300, 900][seed % 5],
        lamp_lux=lamp_lux,
        off_after_min=15 if seed % 3 == 0 else None,
    )
    edges_ms = day_ms(office, 0) + np.cumsum(rng.exponential(12 * MINUTE_MS, DAYS * 200))
    shade = np.where(np.arange(len(edges_ms) + 1) % 2, rng.uniform(0.3, 0.9, len(edges_ms) + 1), 1)
    events_ms = office.events["occurred_at"].dt.as_unit("ms").astype("int64").to_numpy()
    blinds = np.append(0.5, np.where(office.events["kind"] == "departure", 0.5, 1)) ** (seed % 2)

    def lux_at(times_ms):
        daylight = np.interp(times_ms, office.times_ms, office.daylight_lux)
        daylight *= (
            shade[np.searchsorted(edges_ms, times_ms)]
            * blinds[np.searchsorted(events_ms, times_ms)]
        )
        return daylight + lamp_lux * office.devices[DESK].light.at(times_ms)

    desk = replace(office.devices[LUX], levels=u12_levels(office.times_ms, lux_at, rng))
    return with_devices(office, {LUX: desk})


def load(lab, name, office):
    office.write_exports(lab.inbox)
    lab.add_office(name, office, None)


def findings(lab, name):
    query = "SELECT DISTINCT finding FROM findings WHERE office = :name AND finding <> 'quiet'"
    return {finding for (finding,) in lab.rows(query, name=name)}


def right_and_wrong(lab, name, office):
    """How many scored events are true ones, with their daylight to 60 lux, and how many not."""
    same = ["occurred_at", "kind", "leave", "light_on", "light_before"]
    query = f"SELECT {', '.join(same)}, work_area_lux FROM scored_events WHERE office = :name"
    scored = pd.DataFrame(lab.rows(query, name=name), columns=[*same, "found_lux"])
    if scored.empty:
        return 0, 0
    scored["occurred_at"] = pd.to_datetime(scored["occurred_at"], utc=True).dt.as_unit("ms")
    paired = scored.merge(office.events, on=same)
    right = int(((paired["found_lux"] - paired["work_area_lux"]).abs() < 60).sum())
    return right, len(scored) - right


def paste_clock_remedy(lab, name, office):
    """Does to lab.toml what the finding says. Returns the offset that it gives."""
    query = "SELECT detail FROM findings WHERE office = :name AND finding = 'clock'"
    pasted = re.findall("`(.*?)`", lab.value(query, name=name))
    entry = f'{{ serial = "{office.devices[LUX].serial}", place = "desk"'
    lab.edit(f"{entry} }}", ", ".join(f"{entry}, {keys} }}" for keys in pasted))
    return float(pasted[0].rpartition("= ")[2])
