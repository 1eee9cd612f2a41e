"""Days arriving one by one: how many versions they make, and how soon new habits are followed."""

import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks.timing import Rows, verdict
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.demo.person import Person
from tests.labs import TestLab
from tests.method.lamp.records import CHANGES, changing_person, found_change, record_of

SEEDS = range(30)
OPENING = date(2016, 9, 23)
# `bpm run` after each day's files, but for the report, in a process that cannot load TensorFlow.
A_YEAR = """
import sys
sys.modules["tensorflow"] = None
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.demo.person import Person
from bpm_tasks.pipeline import stages
from tests.labs import TestLab

stages.report = lambda run: None
with TestLab(sys.argv[1]).server_kept_up() as lab:
    office = simulate_office(days=365, interval_s=60, habits=Person())
    for number, export in enumerate(office.exports(24)):
        export.write(lab.inbox)
        if number % 4 == 3:
            lab.run()
"""


def measure(scratch: Path) -> Rows:
    yield from [("measure", "result", "target"), ("---",) * 3]
    for change in CHANGES:
        delays = np.array([_days_until_followed(change, seed) for seed in SEEDS])
        found = (
            f"{(delays <= 21).sum()} of {len(delays)}, at a median of {np.median(delays):g} days"
        )
        yield f"A change of {change} is followed within three weeks", found, ""
    alarms = sum(map(_has_false_alarm, SEEDS))
    yield (
        "Steady people who seem to change, in a year of weekly looks",
        f"{alarms} of {len(SEEDS)}",
        "",
    )

    lab = TestLab(scratch)
    lab.add_office("room", simulate_office(days=1, interval_s=60))
    lab.run()  # Trains, before any readings.
    subprocess.run([sys.executable, "-c", A_YEAR, scratch], check=True)
    versions = lab.value("SELECT count(*) FROM bpm.versions WHERE calibration <> ''")
    yield (
        "Calibrated versions in a year of daily files",
        str(versions),
        verdict(versions, "<=", 12, "g"),
    )


def _days_until_followed(change: str, seed: int) -> float:
    person = changing_person(change, seed)
    office = simulate_office(days=70 + 42, interval_s=60, habits=person, seed=seed)
    for days in range(1, 43):
        found = found_change(record_of(office, until=person.on + timedelta(days)))
        if found and abs(found - person.on) <= timedelta(7):
            return days
    return np.inf


def _has_false_alarm(seed: int) -> bool:
    office = simulate_office(days=364, interval_s=60, habits=Person.at_random(seed), seed=seed)
    looks = (OPENING + timedelta(weeks=week) for week in range(2, 53))
    return any(found_change(record_of(office, until)) for until in looks)
