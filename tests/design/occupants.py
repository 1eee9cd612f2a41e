"""A simulated person's lab, and the truth about a year that the lab has not seen."""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bpm_tasks._util.times import DAY_MS, HOUR_MS, to_ms
from bpm_tasks.demo.experiment import simulate_experiment
from bpm_tasks.demo.occupant import simulate_behaviour
from bpm_tasks.demo.office import TIMEZONE, simulate_office
from bpm_tasks.demo.presence import simulate_stays
from bpm_tasks.demo.sky import simulate_sky
from bpm_tasks.method.scoring.baselines import lightswitch_2002

TRUE_YEARS = 20
CONTEXT = ["occupied", "leave", "outdoor", "work_area_lux", "light_before"]


@dataclass
class UnseenYear:
    hourly_lux: np.ndarray
    timetable: str
    events: pd.DataFrame  # Of one year, each with its true chance.
    lit_hours: float  # The mean of 20 years with those very stays.

    def brier(self, predicted):
        """The expected score, which has none of the luck of one year's outcomes."""
        true = self.events["chance"]
        return float(((predicted - true) ** 2 + true * (1 - true)).mean())


@cache
def unseen_year(person, daylight_scale=1):
    """With a `daylight_scale`, in a room that is so much brighter than the logged one."""
    rng, zone = np.random.default_rng([person.seed, 2017]), ZoneInfo(TIMEZONE)
    opening = datetime(2017, 1, 1, tzinfo=zone)
    end_ms = to_ms(opening) + 365 * DAY_MS
    sky = simulate_sky(to_ms(opening), end_ms, rng)
    sky = replace(sky, desk_lux=daylight_scale * sky.desk_lux)
    stays = simulate_stays([opening + timedelta(days=day) for day in range(365)], rng)
    years = [simulate_behaviour(stays, sky, person, rng) for _ in range(TRUE_YEARS)]
    switches_ms = (
        np.append(year.lamp(rng).times_ms, [end_ms] * 2).clip(max=end_ms) for year in years
    )
    moments = [[datetime.fromtimestamp(second, zone) for second in stay[:2]] for stay in stays]
    events = years[0].events
    return UnseenYear(
        sky.desk_lux[:-1].reshape(8760, 60).mean(axis=1),
        "day,from,until\n" + "".join(f"{a:%F,%T},{b:%T}\n" for a, b in moments),
        events.assign(absence_s=-events["occurred_at"].diff(-1).dt.total_seconds()),
        np.mean([np.diff(each)[::2].sum() for each in switches_ms]) / HOUR_MS,
    )


def add_person(lab, name, person, days, **options):
    """Their office's exports, and their own answers to the 36 sequences."""
    serial = 1000 * (1 + len(list(lab.root.glob("*.csv"))))
    office = simulate_office(
        days=days, interval_s=60, habits=person, seed=person.seed, first_serial=serial, **options
    )
    office.write_exports(lab.inbox, download_every_h=24 * 14)
    simulate_experiment(person, seed=person.seed).to_csv(lab.root / f"{name}.csv", index=False)
    lab.add_office(name, office, f"{name}.csv")


def judge(lab, name, year, years=200):
    """The promoted model on the unseen year, through `bpm predict` and `bpm simulate`."""
    folder = lab.root / f"year-of-{name}"
    folder.mkdir(exist_ok=True)
    year.events[CONTEXT].to_csv(folder / "contexts.csv", index=False)
    np.savetxt(folder / "lux.csv", year.hourly_lux)
    (folder / "stays.csv").write_text(year.timetable)
    lines = lab.bpm("predict", name, folder / "contexts.csv").stdout.splitlines()
    predicted = np.array([float(line.rpartition(",")[2]) for line in lines[1:]])
    design = "--daylight", "lux.csv", "--presence", "stays.csv", "--watts", 100, "--years", years
    lab.bpm("simulate", name, *design, "--out", ".", cwd=folder)
    summary = json.loads((folder / "summary.json").read_text())
    ours = summary["augmented"]["lit_hours"]
    return {
        "brier": year.brier(predicted),
        "lightswitch": year.brier(lightswitch_2002(year.events)),
        "true": year.brier(year.events["chance"]),
        "error": ours["mean"] / year.lit_hours - 1,
        "existing_error": summary["existing"]["lit_hours"]["mean"] / year.lit_hours - 1,
        "holds": ours["low"] <= year.lit_hours <= ours["high"],
        "width": (ours["high"] - ours["low"]) / year.lit_hours,
        "calibrated": summary["model"]["calibrated"],
        "replay_misses": summary["replay"]["misses"],
    }
