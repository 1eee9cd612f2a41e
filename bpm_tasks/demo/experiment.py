"""A simulated occupant's answers to the paper's experiment."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from bpm_tasks.demo.habits import Habits, Situation, paper_experiment
from bpm_tasks.demo.person import Person
from bpm_tasks.method.experiment.vocabulary import WORK_AREA_LUX

# Before the simulated office opens, so habits that change later answer in their first form.
HELD_AT = datetime(2016, 9, 1, tzinfo=UTC)
_ANNOUNCED_ABSENCE_MIN = {"short": 20, "long": 120, "none": 900}


def simulate_experiment(
    habits: Habits, *, participants: int = 1, seed: int = 0, held_at: datetime = HELD_AT
) -> pd.DataFrame:
    """The paper's 36 sequences for each participant, in the experiment CSV's columns."""
    rng = np.random.default_rng(seed)
    habits = habits.in_vr() if isinstance(habits, Person) else habits
    design = paper_experiment()
    sessions = [
        design.assign(participant=f"P{number}", light_on=_answers(design, habits, held_at, rng))
        for number in range(1, participants + 1)
    ]
    return pd.concat(sessions, ignore_index=True)


def _answers(
    design: pd.DataFrame, habits: Habits, held_at: datetime, rng: np.random.Generator
) -> list[int]:
    answers: list[int] = []
    for row in design.to_dict("records"):
        if row["event"] == "initial":  # set by the experimenter
            answers.append(row["light_on"])
            continue
        situation = Situation(
            time=held_at,
            kind=row["event"],
            occupied=bool(row["occupied"]),
            leave=row["leave"],
            outdoor=row["outdoor"],
            daylight_lux=WORK_AREA_LUX[row["work_area"]],
            lamp_was_on=bool(answers[-1]),
            absence_s=60 * _ANNOUNCED_ABSENCE_MIN[row["leave"]],
        )
        answers.append(int(rng.random() < habits(situation)))
    return answers
