"""A study of 100 zones and 3 options, against as many calls of release 0.1.0's `bpm simulate`."""

import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import COMPARISON, Rows, faster, medians, seconds
from tests.design import twelve_people
from tests.design.studies import add_design
from tests.labs import TestLab, simulated_lab
from tests.upgrade.release import released_bpm

ZONES, PEER_CALLS = 100, 5
OPTIONS = """[options.base]
[options.sensor]
control = "vacancy"
[options.fins]
dim_to_lux = 500
"""


def measure(scratch: Path) -> Rows:
    # Each zone has a file of its own, and under the fins another.
    zones = fins = ""
    for zone, peak_lux in enumerate(np.geomspace(100, 3000, ZONES)):
        for name, share in (("plain", 1), ("fins", 0.7)):
            lux = twelve_people.daylight(share * peak_lux)
            np.savetxt(scratch / f"{name}-{zone}.csv", lux, "%.1f")
        zones += f'[zones.z{zone}]\ndaylight = "plain-{zone}.csv"\n'
        fins += f'zones.z{zone}.daylight = "fins-{zone}.csv"\n'

    old, release = simulated_lab(scratch / "old", days=35), released_bpm(scratch / "release")
    subprocess.run([*release, "run", "--lab", old.root], check=True, capture_output=True)
    logged, design = simulated_lab(scratch / "logged", days=35), TestLab(scratch / "design")
    logged.bpm("run", fresh=True)
    add_design(design, 300)

    def simulate_s(presence: str) -> float:
        words = "--daylight", scratch / "plain-50.csv", "--watts", "120", "--presence", presence
        command = [
            *release,
            "simulate",
            "room",
            "--lab",
            old.root,
            *words,
            "--out",
            scratch / "out",
        ]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True))

    yield from COMPARISON
    for lab, office, presence, whose in (
        (design, "new", "standard", "twelve participants and the standard day"),
        (logged, "room", "measured", "a logged occupant and their own days"),
    ):
        heading = f'office = "{office}"\nwatts = 120\npresence = "{presence}"\n'
        (file := scratch / "study.toml").write_text(heading + zones + OPTIONS + fins)
        ours_s = seconds(partial(lab.bpm, "study", file, "--out", scratch / office, fresh=True))
        (call_s,) = medians(partial(simulate_s, presence), repeats=PEER_CALLS)
        job = f"{ZONES} zones, 3 options and 200 years, with {whose}"
        yield faster(job, ours_s, 3 * ZONES * call_s, 20)
