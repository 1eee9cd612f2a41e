"""The observed decisions at which the lamp could have been switched."""

import pandas as pd

from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.stored import StoredTraining
from bpm_tasks.models.training import office_experiment


def office_decisions(lab: Lab, office: str) -> pd.DataFrame:
    return _could_switch(lab.warehouse.frame("design.decisions", office=office))


def experiment_decisions(lab: Lab, office: str, training: StoredTraining) -> pd.DataFrame:
    experiment = office_experiment(lab, office)
    if experiment is None or experiment.digest != training.digests["experiment"]:
        # The warehouse keeps no copy, and another experiment's answers are not this model's.
        return pd.DataFrame()
    rows = experiment.rows
    before = rows.groupby(["participant", "sequence"])["light_on"].shift()
    return _could_switch(rows.assign(light_before=before).dropna(subset="light_before"))


def _could_switch(events: pd.DataFrame) -> pd.DataFrame:
    """The entries to an unlit lamp, and the exits from a lit one."""
    states = dict.fromkeys(("occupied", "light_before", "light_on"), bool)
    events = events.astype({**states, "work_area_lux": float})
    return events[events["occupied"] != events["light_before"]]
