"""Simulated people whose threshold moves with the blinds, and how often the ranking finds that.

They are the demo's people: each has their own threshold, moods and habits, and none follows our
logistic curves. `python -m tests.method.planted` prints the table in docs/method.md.
"""

import io
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from bpm_tasks.demo.experiment import HELD_AT
from bpm_tasks.demo.habits import Situation
from bpm_tasks.demo.person import Person
from bpm_tasks.method.experiment.random_design import random_design
from bpm_tasks.method.experiment.ranking import rank_factors
from bpm_tasks.method.experiment.reader import read_experiment

LEVELS = {"blinds": ["up", "down"], "task": ["reading", "screen"]}
ABSENCE_MIN = {"short": 20, "long": 120, "none": 900}


def balanced(participants, seed):
    design = random_design(participants, factors=LEVELS, seed=seed)
    return pd.read_csv(io.StringIO(design), keep_default_na=False, dtype={"light_on": str})


def blinds_darken_the_desk(participants, seed):
    table = balanced(participants, seed)
    return table.assign(work_area=table["work_area"] * np.where(table["blinds"] == "down", 0.4, 1))


def blinds_by_participant(participants, seed):
    table = balanced(participants, seed)
    return table.assign(blinds=np.where(pd.factorize(table["participant"])[0] % 2, "down", "up"))


def answered(table, seed, threshold_times):
    """With the blinds down, each person's threshold is so many times higher. The task is idle."""
    rng, answers = np.random.default_rng([seed, 5]), []
    people = {
        name: Person.at_random(1000 * seed + number)
        for number, name in enumerate(table["participant"].unique())
    }
    for row in table.itertuples():
        if row.event == "initial":
            answers.append(int(row.light_on))
            continue
        person = people[row.participant]
        if row.blinds == "down":
            person = replace(person, threshold_lux=threshold_times * person.threshold_lux)
        situation = Situation(
            time=HELD_AT + timedelta(days=row.sequence),  # Each sequence has its own mood.
            kind=row.event,
            occupied=bool(row.occupied),
            leave=row.leave,
            outdoor=row.outdoor,
            daylight_lux=row.work_area,
            lamp_was_on=bool(answers[-1]),
            absence_s=60 * ABSENCE_MIN[row.leave],
        )
        answers.append(int(rng.random() < person(situation)))
    return table.assign(light_on=answers)


def as_experiment(table):
    return read_experiment(table.to_csv(index=False).encode(), own_names=list(LEVELS))


def credited(table):
    ranked = rank_factors(as_experiment(table))["factors"]
    return [each["factor"] for each in ranked if each.get("own") and each["beyond_noise"]]


def credited_on_its_own(table):
    """By the R² of the built-in factors: the blinds take the place of the outdoor light."""
    disguised = table.assign(outdoor=table["blinds"].map({"up": "bright", "down": "dark"}))
    ranked = rank_factors(read_experiment(disguised.to_csv(index=False).encode()))["factors"]
    return next(each["beyond_noise"] for each in ranked if each["factor"] == "outdoor")


SEEDS = range(100, 150)  # The threshold of evidence was chosen on seeds 0 to 99.
CASES = [
    (balanced, 1, 2),
    (balanced, 1, 4),
    (balanced, 4, 2),
    (balanced, 12, 1.5),
    (blinds_darken_the_desk, 12, 1),
    (blinds_by_participant, 12, 1),
]

if __name__ == "__main__":
    for design, participants, times in CASES:
        tables = [answered(design(participants, seed), seed, times) for seed in SEEDS]
        found = [credited(table) for table in tables]
        print(
            f"{design.__name__}, {participants} people, threshold × {times}: of {len(found)},",
            f"blinds first in {sum(each[:1] == ['blinds'] for each in found)},",
            f"task credited in {sum('task' in each for each in found)},",
            f"blinds credited on their own in {sum(map(credited_on_its_own, tables))}",
            flush=True,
        )
