"""Simulated participants, and what their experiments say, counted without the product's help."""

import itertools
from importlib.resources import files

import numpy as np
import pandas as pd

from bpm_tasks.method.experiment.reader import read_experiment

LUX = {"dark": 200, "normal": 500, "bright": 700}
SITUATIONS = [(True, "none"), (False, "short"), (False, "long"), (False, "none")]
CONTEXT = ["occupied", "leave", "outdoor", "work_area_lux"]


def likes_daylight(event, leave, outdoor, lux):
    share = {"leave": 0.5 if leave == "short" else 0.1, "departure": 0}.get(event, 1)
    return share * np.interp(lux, [200, 500, 700], [0.95, 0.3, 0.05])


def forgetful(event, leave, outdoor, lux):
    if event == "departure":
        return 0.6
    return 0.4 if outdoor == "bright" else 0.95


def simulate(habit, *, name="P1", apart=False, repeats=1, seed=0):
    """An experiment's table. `apart` varies outdoor and work-area light independently."""
    rng = np.random.default_rng(seed)
    pairs = list(itertools.product(LUX, LUX)) if apart else [(level, level) for level in LUX]
    plans = list(itertools.product(pairs, ["short", "long"], range(6))) * repeats
    rows = []
    for sequence, ((outdoor, work_area), leave, _) in enumerate(plans, start=1):
        for event in ["initial", "arrival", "leave", "return", "departure"]:
            away = leave if event == "leave" else "none"
            on = rng.random() < habit(event, away, outdoor, LUX[work_area])
            on = sequence % 2 if event == "initial" else on
            occupied = int(event in ("arrival", "return"))
            rows.append((name, sequence, event, occupied, away, outdoor, work_area, int(on)))
    columns = "participant,sequence,event,occupied,leave,outdoor,work_area,light_on"
    return pd.DataFrame(rows, columns=columns.split(","))


def as_experiment(*tables):
    return read_experiment(pd.concat(tables).to_csv(index=False).encode())


def paper():
    return read_experiment((files("bpm_tasks") / "data/paper_experiment.csv").read_bytes())


EXPERIMENTS = {
    "paper": paper,
    "likes_daylight": lambda: as_experiment(simulate(likes_daylight)),
    "forgetful": lambda: as_experiment(simulate(forgetful, apart=True)),
}


def frequencies(experiment):
    decisions = experiment.rows.query("event != 'initial'")
    return decisions.groupby(CONTEXT, as_index=False)["light_on"].mean()


def grid(lux):
    rows = [(*s, outdoor, x) for s, outdoor, x in itertools.product(SITUATIONS, LUX, lux)]
    return pd.DataFrame(rows, columns=CONTEXT)


def observed_curves(experiment, lux):
    """The observed frequencies on `grid(lux)`, between the tested levels and held beyond."""
    curves = []
    for (occupied, leave), outdoor in itertools.product(SITUATIONS, LUX):
        seen = frequencies(experiment)
        seen = seen[(seen["occupied"] == occupied) & (seen["leave"] == leave)]
        if seen["work_area_lux"].duplicated().any():
            seen = seen[seen["outdoor"] == outdoor]
        seen = seen.sort_values("work_area_lux")
        curves.append(np.interp(lux, seen["work_area_lux"], seen["light_on"]))
    return np.concatenate(curves)
