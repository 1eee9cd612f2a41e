"""Simulated participants, and what their experiments say, counted without the product's help."""

import itertools
from importlib.resources import files

import numpy as np
import pandas as pd

from bpm_tasks.method.existing import hunt
from bpm_tasks.method.experiment.reader import read_experiment
from bpm_tasks.method.factors import FACTORS

LUX = {"dark": 200, "normal": 500, "bright": 700}
SITUATIONS = [(True, "none"), (False, "short"), (False, "long"), (False, "none")]
CONTEXT = ["occupied", "leave", "outdoor", "light_before", "work_area_lux"]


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


def as_experiment(*tables, factors=FACTORS):
    return read_experiment(pd.concat(tables).to_csv(index=False).encode(), factors)


def paper(factors=FACTORS):
    content = (files("bpm_tasks") / "data/paper_experiment.csv").read_bytes()
    return read_experiment(content, factors)


EXPERIMENTS = {
    "paper": paper,
    "likes_daylight": lambda: as_experiment(simulate(likes_daylight)),
    "forgetful": lambda: as_experiment(simulate(forgetful, apart=True)),
}


def frequencies(experiment):
    decisions = experiment.rows.query("event != 'initial'")
    by_context = decisions.groupby(experiment.factors.columns, as_index=False)
    return by_context.agg(light_on=("light_on", "mean"), trials=("light_on", "size"))


def grid(lux):
    rows = [(*s, *rest) for s, *rest in itertools.product(SITUATIONS, LUX, [False, True], lux)]
    return pd.DataFrame(rows, columns=CONTEXT)


def existing_as_published(contexts, curve=hunt):
    """Pigg's table, averaged over absences whose density falls as their length squared."""
    short = (10 * 0.086 + 0.314) / 11
    long = 0.6 * 0.386 + 0.3 * 0.60 + 0.1 * 0.96
    left_on = 1 - contexts["leave"].map({"short": short, "long": long, "none": 0.999})
    at_entry = np.where(contexts["light_before"], 1, curve(contexts["work_area_lux"]))
    return np.where(contexts["occupied"], at_entry, contexts["light_before"] * left_on)


def known_answer(synthetic, alpha, contexts):
    return alpha * synthetic.chance(contexts) + (1 - alpha) * existing_as_published(contexts)
