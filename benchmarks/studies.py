"""Studies of a design with twelve simulated participants, against their true lit hours."""

from pathlib import Path

import pandas as pd

from benchmarks.timing import Rows
from tests.design.studies import ZONES, add_design, against_the_truth, study
from tests.labs import TestLab

SEEDS = range(200, 220)  # Each has its own people. The method was made on lower ones.


def measure(scratch: Path) -> Rows:
    found = []
    with TestLab(scratch).server_kept_up() as lab:
        for seed in SEEDS:
            everyone = add_design(lab, seed)
            _, results = study(lab, f"alpha = 1\n{ZONES}", "--seed", seed)
            found.append(against_the_truth(results, everyone))
    yield "zone", "true lit hours", "the mean's error", "within 12%", "ten of twelve held", "width"
    yield ("---",) * 6
    for zone, rows in pd.concat(found).groupby(level=0, sort=False):
        yield (
            str(zone),
            f"{rows['true'].mean():,.0f}",
            "{:+.1%} ({:+.1%} to {:+.1%})".format(*rows["error"].agg(["median", "min", "max"])),
            f"{(rows['error'].abs() <= 0.12).sum()} of {len(rows)}",
            f"{(rows['held'] >= 10).sum()} of {len(rows)}",
            f"{rows['width'].median():.1f}×",
        )
