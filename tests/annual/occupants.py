"""A simulated occupant's lab, and the truth about a year that the lab has not seen.

`python -m tests.annual.occupants PARTICIPANTS SEED...` prints the errors.
"""

import json
import sys
import tempfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks.simulated.experiment import simulate_experiment
from bpm_tasks.simulated.habits import always_switches_on, prefers_daylight
from bpm_tasks.simulated.occupant import simulate_events
from bpm_tasks.simulated.office import TIMEZONE
from bpm_tasks.simulated.presence import simulate_stays
from bpm_tasks.simulated.sky import simulate_sky
from bpm_tasks.times import DAY_MS, to_ms
from tests.labs import simulated_lab

OCCUPANTS = always_switches_on, prefers_daylight
TRUE_YEARS = 20


def unseen_year(habits, seed):
    """Hourly daylight in 2017, and the mean lit hours of the true occupant under that sky."""
    rng = np.random.default_rng([seed, 2017])
    opening = datetime(2017, 1, 1, tzinfo=ZoneInfo(TIMEZONE))
    sky = simulate_sky(to_ms(opening), to_ms(opening) + 365 * DAY_MS, rng)
    midnights = [opening + timedelta(days=day) for day in range(365)]
    lit_hours = []
    for _ in range(TRUE_YEARS):
        events = simulate_events(simulate_stays(midnights, rng), sky, habits, rng)
        spans = events["occurred_at"].diff().shift(-1)
        lit_hours.append(spans[events["light_on"]].sum() / timedelta(hours=1))
    return sky.desk_lux[:-1].reshape(8760, 60).mean(axis=1), np.mean(lit_hours)


def errors(root, habits, participants, seed):
    """The relative errors in lit hours of the augmented BPM and of the existing BPM."""
    lab = simulated_lab(root, days=35, interval_s=60, habits=habits, seed=seed)
    experiment = simulate_experiment(habits, participants=participants, seed=seed)
    experiment.to_csv(lab.root / "ive.csv", index=False)
    hourly_lux, truth_h = unseen_year(habits, seed)
    np.savetxt(lab.root / "lux.csv", hourly_lux)
    out = lab.root / "year"
    lab.run()
    lab.bpm("simulate", "room", "--daylight", lab.root / "lux.csv", "--watts", 100, "--out", out)
    summary = json.loads((out / "summary.json").read_text())
    return [summary[name]["lit_hours"]["mean"] / truth_h - 1 for name in ("augmented", "existing")]


if __name__ == "__main__":
    participants, *seeds = map(int, sys.argv[1:])
    for seed in seeds:
        for habits in OCCUPANTS:
            with tempfile.TemporaryDirectory() as root:
                augmented, existing = errors(root, habits, participants, seed)
            print(f"{habits.__name__} seed {seed}: {augmented:+.1%}, existing {existing:+.1%}")
