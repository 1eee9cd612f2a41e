"""How simulated occupants use the light.

A habit gives the chance that the light is on after an event. Any such callable will do:
one that reads `Situation.time` can change its ways at a date.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
import pandas as pd

from bpm_tasks._util.resources import DATA
from bpm_tasks.method.existing import hunt
from bpm_tasks.method.experiment.vocabulary import WORK_AREA_LUX
from bpm_tasks.method.lightswitch import left_on


@dataclass(frozen=True)
class Situation:
    """What the occupant faces at an event, before deciding."""

    time: datetime
    kind: str
    occupied: bool
    leave: str
    outdoor: str
    daylight_lux: float
    lamp_was_on: bool
    absence_s: float = 0  # After an exit.


Habits = Callable[[Situation], float]


def follows_hunt(situation: Situation) -> float:
    """Hunt's chance at every event, whatever the lamp was."""
    return float(hunt(situation.daylight_lux))


def follows_lightswitch(situation: Situation) -> float:
    """Lightswitch-2002's entries and exits."""
    if situation.occupied:
        return 1.0 if situation.lamp_was_on else follows_hunt(situation)
    return situation.lamp_was_on * float(left_on(np.array(situation.absence_s / 3600), False))


def follows_experiment(situation: Situation) -> float:
    """The paper's participant: their frequencies, run between the levels and held beyond."""
    levels_lux, frequencies = _experiment_frequencies()[situation.occupied, situation.leave]
    return float(np.interp(situation.daylight_lux, levels_lux, frequencies))


def always_switches_on(situation: Situation) -> float:
    """Switches on at every entry, and seldom switches off before going home."""
    if situation.occupied:
        return 1.0
    return _chance_left_on(situation, {"short": 0.95, "long": 0.7, "none": 0.03})


def prefers_daylight(situation: Situation) -> float:
    """Switches on only when the desk is dim, and mostly switches off on going out."""
    if not situation.occupied:
        return _chance_left_on(situation, {"short": 0.3, "long": 0.05, "none": 0.0})
    if situation.lamp_was_on:
        return 1.0
    return float(np.interp(situation.daylight_lux, [200, 500, 700], [0.9, 0.1, 0.02]))


def paper_experiment() -> pd.DataFrame:
    """The paper's experiment, rebuilt from its tables."""
    return pd.read_csv(DATA / "paper_experiment.csv")


def _chance_left_on(situation: Situation, chance_by_leave: dict[str, float]) -> float:
    return chance_by_leave[situation.leave] if situation.lamp_was_on else 0.0


@cache
def _experiment_frequencies() -> dict[tuple[bool, str], tuple[list[float], list[float]]]:
    """For each (occupied, leave): the levels tried, in lux, and how often the light was on."""
    answers = paper_experiment().query("event != 'initial'")
    curves = {}
    for (occupied, leave), rows in answers.groupby(["occupied", "leave"]):
        by_lux = rows["light_on"].groupby(rows["work_area"].map(WORK_AREA_LUX)).mean()
        curves[bool(occupied), str(leave)] = (by_lux.index.tolist(), by_lux.tolist())
    return curves
