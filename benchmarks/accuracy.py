"""Thirty simulated people through the whole product, each judged on an unseen year."""

from pathlib import Path

import pandas as pd

from benchmarks.timing import Rows, verdict
from bpm_tasks.demo.person import Person
from tests.design.occupants import add_person, judge, unseen_year
from tests.labs import TestLab

SEEDS = range(30)  # The model's priors were set on seeds from 1,000 up.
COLUMNS = "35 days", "180 days", "35 days, a third of the daylight", "35 days, three times"


def measure(scratch: Path) -> Rows:
    lab, people = TestLab(scratch), [Person.at_random(seed) for seed in SEEDS]
    for person in people:
        for days in (35, 180):
            add_person(lab, f"person-{person.seed}-{days}", person, days)
    with lab.server_kept_up():
        lab.run()
        short, long, *_ = tables = [
            pd.DataFrame(
                judge(lab, f"person-{p.seed}-{days}", unseen_year(p, scale)) for p in people
            )
            for days, scale in [(35, 1), (180, 1), (35, 1 / 3), (35, 3)]
        ]

    yield from [("measure", *COLUMNS, "target"), ("---",) * 6]
    for name, form, figure, target in [
        ("Brier score: Lightswitch-2002", ".3f", lambda t: t["lightswitch"].mean(), None),
        ("Brier score: the promoted models", ".3f", lambda t: t["brier"].mean(), None),
        ("Brier score: the true chances", ".3f", lambda t: t["true"].mean(), None),
        ("Share of that gap closed", ".1%", _gap_closed, (">=", 0.85)),
        (
            "Worst Brier score, less Lightswitch's",
            "+.3f",
            lambda t: (t["brier"] - t["lightswitch"]).max(),
            ("<=", 0.01),
        ),
        ("Promoted models that are calibrated", ".0%", lambda t: t["calibrated"].mean(), None),
        ("Lit hours: median error", ".1%", lambda t: t["error"].abs().median(), ("<=", 0.1)),
        ("Lit hours: largest error", ".1%", lambda t: t["error"].abs().max(), None),
        (
            "Lit hours: Lightswitch's median error",
            ".1%",
            lambda t: t["existing_error"].abs().median(),
            None,
        ),
        ("The 95% band holds the truth", ".0%", lambda t: t["holds"].mean(), (">=", 0.85)),
        ("The band's median width", ".0%", lambda t: t["width"].median(), ("<=", 0.6)),
        ("Replays reported as a miss", ".0%", lambda t: t["replay_misses"].mean(), None),
    ]:
        judged = verdict(figure(short), *target, form) if target else ""
        yield name, *(format(figure(table), form) for table in tables), judged
    error = long["error"].abs().median()
    yield "Lit hours: median error", "", f"{error:.1%}", "", "", verdict(error, "<=", 0.05, ".0%")


def _gap_closed(table: pd.DataFrame) -> float:
    means = table.mean()
    return (means["lightswitch"] - means["brier"]) / (means["lightswitch"] - means["true"])
