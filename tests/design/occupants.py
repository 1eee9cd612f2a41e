"""A simulated occupant's lab, and the truth about a year that the lab has not seen.

`python -m tests.design.occupants LOGGED_DAYS SEED...` prints the errors.
"""

import json
import sys
import tempfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.times import DAY_MS, to_ms
from bpm_tasks.demo.experiment import simulate_experiment
from bpm_tasks.demo.habits import always_switches_on, prefers_daylight
from bpm_tasks.demo.occupant import simulate_events
from bpm_tasks.demo.office import TIMEZONE
from bpm_tasks.demo.presence import simulate_stays
from bpm_tasks.demo.sky import simulate_sky
from tests.labs import simulated_lab

OCCUPANTS = always_switches_on, prefers_daylight
TRUE_YEARS = 20


def unseen_year(habits, seed):
    """A year's hourly daylight and stays, and the true occupant's lit hours.

    Those are means over 20 years under that sky: with those very stays, and with new ones.
    """
    rng, zone = np.random.default_rng([seed, 2017]), ZoneInfo(TIMEZONE)
    opening = datetime(2017, 1, 1, tzinfo=zone)
    sky = simulate_sky(to_ms(opening), to_ms(opening) + 365 * DAY_MS, rng)
    midnights = [opening + timedelta(days=day) for day in range(365)]

    def lit_hours(stays):
        events = simulate_events(stays, sky, habits, rng)
        return events["occurred_at"].diff().shift(-1)[events["light_on"]].sum() / timedelta(hours=1)

    stays = simulate_stays(midnights, rng)
    moments = [[datetime.fromtimestamp(second, zone) for second in stay[:2]] for stay in stays]
    timetable = "day,from,until\n" + "".join(f"{a:%F,%T},{b:%T}\n" for a, b in moments)
    truths_h = {
        "given": np.mean([lit_hours(stays) for _ in range(TRUE_YEARS)]),
        "resampled": np.mean(
            [lit_hours(simulate_stays(midnights, rng)) for _ in range(TRUE_YEARS)]
        ),
    }
    return sky.desk_lux[:-1].reshape(8760, 60).mean(axis=1), timetable, truths_h


def errors(root, habits, logged_days, seed):
    """The relative errors in lit hours of the augmented BPM and of the existing BPM.

    Once with the unseen days' presence given, and once with the logged days resampled.
    """
    lab = simulated_lab(root, days=logged_days, interval_s=60, habits=habits, seed=seed)
    experiment = simulate_experiment(habits, seed=seed)
    experiment.to_csv(lab.root / "ive.csv", index=False)
    hourly_lux, timetable, truths_h = unseen_year(habits, seed)
    np.savetxt(lab.root / "lux.csv", hourly_lux)
    (lab.root / "stays.csv").write_text(timetable)
    lab.run()
    found = {}
    for name, presence in {"given": "stays.csv", "resampled": "measured"}.items():
        design = "--daylight", "lux.csv", "--presence", presence, "--watts", 100, "--out", "year"
        lab.bpm("simulate", "room", *design, cwd=lab.root)
        summary = json.loads((lab.root / "year/summary.json").read_text())
        lit_h = (summary[model]["lit_hours"]["mean"] for model in ("augmented", "existing"))
        found[name] = [each / truths_h[name] - 1 for each in lit_h]
    return found


if __name__ == "__main__":
    logged_days, *seeds = map(int, sys.argv[1:])
    for seed in seeds:
        for habits in OCCUPANTS:
            with tempfile.TemporaryDirectory() as root:
                found = errors(root, habits, logged_days, seed)
            shown = (f"{name} {a:+.1%} (existing {b:+.1%})" for name, (a, b) in found.items())
            print(f"{habits.__name__} seed {seed}: {', '.join(shown)}", flush=True)
