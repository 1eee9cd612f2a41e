"""A lab with a design and no office, and studies of it."""

import numpy as np
import pandas as pd

from tests.commands import bpm
from tests.design import twelve_people

WATTS = 1000  # So kWh are lit hours.
ZONES = "".join(f'[zones.{zone}]\ndaylight = "{zone}.csv"\n' for zone in twelve_people.PEAK_LUX)


def add_design(lab, seed, *design_flags, keys="", blinds_factor=1):
    """Its experiment is `bpm design`'s, answered by the twelve people, who are returned."""
    lab.configure(f'[offices.new]\nexperiment = "answers.csv"\n{keys}')
    lab.edit("America/Chicago", "UTC")
    plan = lab.root / f"plan-{seed}.csv"
    bpm("design", plan, "--participants", 12, "--seed", seed, *design_flags)
    everyone = twelve_people.people(seed)
    answers = twelve_people.answered(plan.read_text(), everyone, seed, blinds_factor)
    (lab.root / "answers.csv").write_text(answers)
    for zone, peak_lux in twelve_people.PEAK_LUX.items():
        np.savetxt(lab.root / f"{zone}.csv", twelve_people.daylight(peak_lux), "%.1f")
    return everyone


def study(lab, text, *flags, heading=f'office = "new"\nwatts = {WATTS}\n'):
    """What it printed, and its results by option and zone. Its files are in `out`."""
    (lab.root / "study.toml").write_text(heading + text)
    shown = lab.bpm("study", lab.root / "study.toml", "--out", lab.root / "out", *flags).stdout
    return shown, pd.read_csv(lab.root / "out/results.csv", index_col=["option", "zone"])


def against_the_truth(results, everyone):
    """For each zone: the mean's error, and how many of the people its band holds."""
    found = {}
    for zone, peak_lux in twelve_people.PEAK_LUX.items():
        lux, ours = twelve_people.daylight(peak_lux), results.loc["base", zone]
        true = pd.Series([twelve_people.true_lit_hours(person, lux) for person in everyone])
        found[zone] = {
            "error": ours["lit_hours"] / true.mean() - 1,
            "held": true.between(ours["kwh_low"], ours["kwh_high"]).sum(),
            "width": (ours["kwh_high"] - ours["kwh_low"]) / np.ptp(true),
            "true": true.mean(),
        }
    return pd.DataFrame(found).T
