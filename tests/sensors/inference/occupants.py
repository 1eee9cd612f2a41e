"""One simulated occupant's office twice over: with the lamp measured, and with it inferred.

Neither has an experiment, so the logged states are all that a model knows of the occupant.
"""

import io

import pandas as pd

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.demo.person import Person
from tests.design.occupants import CONTEXT
from tests.sensors.inference.rooms import simulate_room

KINDS = "measured", "inferred"


def add_twins(lab, seed):
    """The offices measured-SEED and inferred-SEED."""
    room = simulate_room(seed, days=35)
    for number, kind in enumerate(KINDS):
        office = room.logged(10 * seed + 2 * number, measures_lamp=kind == "measured")
        office.write_exports(lab.inbox, download_every_h=24 * 18)
        lab.add_office(f"{kind}-{seed}", office, None)


def brier_scores(lab, seed):
    """Of each twin's promoted model, against the true states of a year that neither has seen."""
    person = Person.at_random(seed)
    events = simulate_office(days=365, seed=seed + 10_000, habits=person, interval_s=3600).events
    events[CONTEXT].to_csv(contexts := lab.root / "contexts.csv", index=False)
    shown = (lab.bpm("predict", f"{kind}-{seed}", contexts).stdout for kind in KINDS)
    predicted = (pd.read_csv(io.StringIO(each))["p_light_on"] for each in shown)
    return [((each - events["light_on"].astype(float)) ** 2).mean() for each in predicted]
