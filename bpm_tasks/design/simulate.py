"""From an office's model and a design's daylight to the files of `bpm simulate`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bpm_tasks._util.errors import UserError
from bpm_tasks.design import energyplus, lighting, summary
from bpm_tasks.design.daylight import Daylight
from bpm_tasks.design.evidence import experiment_decisions, office_decisions
from bpm_tasks.design.measured import TooFewDaysError, measured_presence
from bpm_tasks.design.presence import Presence, standard_presence
from bpm_tasks.design.switching import given_previous_state
from bpm_tasks.design.timetable import read_timetable
from bpm_tasks.design.year import Year
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.models.lookup import chosen_model
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.stored import stored_network, stored_training


@dataclass(frozen=True)
class Design:
    daylight: Daylight
    watts: float
    presence: str | None = None  # measured, standard, or the path of a timetable
    calendar_year: int | None = None
    zone: str | None = None

    def __post_init__(self) -> None:
        if not 0 < self.watts < np.inf:
            raise UserError(f"--watts is {self.watts:g}. Give the lamps' power, above 0.")


def simulate(
    lab: Lab, office: str, design: Design, *, alpha: float | None, years: int, seed: int, out: Path
) -> dict[str, Any]:
    """Write the schedule, its IDF objects and the summary, which is also returned."""
    model = chosen_model(OfficeRun(lab, office), alpha)
    network = stored_network(lab.warehouse, model)
    training = stored_training(lab.warehouse, model.training)
    settings = training.settings
    in_office = office_decisions(lab, office).assign(weight=1.0)
    in_experiment = experiment_decisions(lab, office, training).assign(weight=model.alpha)
    chance_lit = given_previous_state(network.predict, pd.concat([in_office, in_experiment]))
    hourly_lux = design.daylight.hourly_lux
    year = Year.lasting(len(hourly_lux), lab.settings.timezone, design.calendar_year)
    idf = energyplus.lights_idf(office, year, design.watts, design.zone)
    presence = _chosen_presence(lab, office, design.presence)

    rng = np.random.default_rng(seed)
    events = lighting.Events.of([presence.draw_year(year, rng) for _ in range(years)], hourly_lux)
    draws = rng.random(events.real.shape)
    lightings = {
        "augmented": lighting.under_updated_bpm(events, chance_lit, draws),
        "existing": lighting.under_existing_bpm(events, existing_bpm(settings), draws),
        "follows_presence": lighting.following_presence(events),
    }
    figures = {name: summary.yearly_figures(each, design.watts) for name, each in lightings.items()}
    shown = summary.representative_year(figures["augmented"]["lit_hours"])
    result = {
        "office": office,
        "model": {
            **model._asdict(),
            "chosen_by": "office" if alpha is None else "user",
            "existing_bpm": settings.model_dump(mode="json")["existing_bpm"],
        },
        "decisions": {"office": len(in_office), "experiment": len(in_experiment)},
        "daylight": design.daylight.origin,
        "presence": presence.origin,
        "calendar_year": year.number,
        "timezone": year.timezone,
        "watts": design.watts,
        "seed": seed,
        "years": years,
        "interval": summary.INTERVAL,
        **{name: summary.with_intervals(each) for name, each in figures.items()},
        "schedule": {
            name: summary.rounded(values[shown]) for name, values in figures["augmented"].items()
        },
    }
    shares = lightings["augmented"].hourly_shares(shown)
    files = {
        energyplus.SCHEDULE_FILE: energyplus.schedule_csv(year, shares),
        "lights.idf": idf,
        "summary.json": json.dumps(result, indent=2) + "\n",
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (out / name).write_bytes(text.encode())
    return result


def _chosen_presence(lab: Lab, office: str, choice: str | None) -> Presence:
    if choice == "standard":
        return standard_presence()
    if choice not in (None, "measured"):
        return read_timetable(Path(str(choice)))
    try:
        return measured_presence(lab, office)
    except TooFewDaysError as error:
        if choice == "measured":
            raise
        standard = standard_presence()
        return Presence(standard.days_by_weekday, standard.origin | {"reason": str(error)})
