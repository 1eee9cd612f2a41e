"""Twelve simulated people, and their true lit hours. It shares no code with the product.

Their rules are not the model's. They judge the daylight against a threshold that moves from day
to day, switch on in a stay only when it has grown gloomy, and differ in how they leave.
"""

import csv
import io
import math
import random
from dataclasses import dataclass

import numpy as np

STAYS = (8, 10), (10.25, 12), (13, 15), (15.25, 17)  # The standard day.
ABSENCES = "short", "long", "short", "none"
PEAK_LUX = {"dim": 350, "bright": 1800, "windowless": 0}


@dataclass(frozen=True)
class Person:
    threshold_lux: float
    off_chances: dict
    patience_min: float

    def decides(self, is_entry, leave, lux, was_lit, mood, rng):
        if is_entry:
            return was_lit or lux * rng.lognormvariate(0, 0.3) <= self.threshold_lux * mood
        return was_lit and rng.random() >= self.off_chances[leave]


def people(seed):
    rng = random.Random(seed)
    return [
        Person(
            threshold,
            {
                "short": rng.uniform(0, 0.4),
                "long": rng.uniform(0.3, 0.9),
                "none": rng.uniform(0.97, 1),
            },
            rng.uniform(15, 90),
        )
        for threshold in np.geomspace(120, 900, 12)
    ]


def answered(design, everyone, seed, blinds_factor=1):
    """Closed blinds, if the design has them, multiply each threshold by `blinds_factor`."""
    rng, rows, is_lit = random.Random(seed), list(csv.DictReader(io.StringIO(design))), False
    for row in rows:
        if row["event"] == "initial":
            is_lit, mood = row["light_on"] == "1", rng.lognormvariate(0, 0.15)
            continue
        person = everyone[int(row["participant"][1:]) - 1]
        felt = mood * (blinds_factor if row.get("blinds") == "closed" else 1)
        lux = float(row["work_area"])
        is_lit = person.decides(row["occupied"] == "1", row["leave"], lux, is_lit, felt, rng)
        row["light_on"] = int(is_lit)
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def daylight(peak_lux, seed=0):
    """Hourly, from 1 January. Days are longer and brighter in summer, and some are overcast."""
    day, hour = np.divmod(np.arange(8760) + 0.5, 24)
    summer = -np.cos(2 * math.pi * (day + 10) / 365)
    sun = np.cos(math.pi * ((hour - 12) / (12 + 3 * summer)).clip(-0.5, 0.5))
    clouds = np.random.default_rng(seed).uniform(0.3, 1, 365).repeat(24)
    return (peak_lux * sun * (0.8 + 0.2 * summer) * clouds).round(1)


def true_lit_hours(person, hourly_lux, seed=0):
    """Of 2017, with no summer time, minute by minute in the stays."""
    rng, lit_h, is_lit, last_h = random.Random(seed), 0.0, False, 0.0
    lux = np.interp(np.arange(8760 * 60) / 60, np.arange(8760) + 0.5, hourly_lux)
    for day in (day for day in range(365) if 1 <= day % 7 <= 5):
        mood = rng.lognormvariate(0, 0.15)
        for (since, until), leave in zip(STAYS, ABSENCES, strict=True):
            entry_h, exit_h = 24 * day + since, 24 * day + until
            lit_h += is_lit * (entry_h - last_h)
            seen = lux[round(60 * entry_h) : round(60 * exit_h)]
            is_lit = person.decides(True, "none", seen[0], is_lit, mood, rng)
            gloomy = np.flatnonzero(seen < 0.7 * person.threshold_lux * mood)
            bears_min = 0 if is_lit else int(rng.expovariate(1 / person.patience_min))
            if is_lit or bears_min < len(gloomy):
                lit_h += exit_h - entry_h - (0 if is_lit else gloomy[bears_min] / 60)
                is_lit = True
            is_lit, last_h = person.decides(False, leave, seen[-1], is_lit, mood, rng), exit_h
    return lit_h
