"""From an office's model and a design's daylight to the files of `bpm simulate`."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design import energyplus, summary
from bpm_tasks.design.daylight import Daylight
from bpm_tasks.design.measured import TooFewDaysError, measured_presence
from bpm_tasks.design.presence import Presence, standard_presence
from bpm_tasks.design.timetable import read_timetable
from bpm_tasks.design.year import Year
from bpm_tasks.design.years import SimulatedYear, Zone, simulate_year
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.lamp.steps import Steps
from bpm_tasks.models.lookup import chosen_model
from bpm_tasks.models.office_run import OfficeRun

# A U12 reads in steps of 8 lux, and gives 4 in darkness.
LOGGER_STEP_LUX = 8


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
    run = OfficeRun(lab, office)
    key = chosen_model(run, alpha)
    model, training = run.models.lamp_model(key), run.models.training(key.training)
    scoring = run.scoring(run.current_training())
    doubt = scoring.doubt_of(key) if alpha is None else model
    hourly_lux = design.daylight.hourly_lux
    year = Year.lasting(len(hourly_lux), lab.settings.timezone, design.calendar_year)
    idf = energyplus.lights_idf(office, year, design.watts, design.zone)
    presence = _chosen_presence(lab, office, design.presence)
    record = scoring.evidence.record
    zone = Zone(year, hourly_lux, presence, record.timer_min())
    tested = training.synthetic.tested if training.synthetic and key.alpha else None
    observed_lux = np.append(record.events["work_area_lux"], tested.levels_lux if tested else [])

    def simulated(number: int) -> SimulatedYear:
        rng = np.random.default_rng([seed, number])
        return simulate_year(zone, model, doubt, existing_bpm(training.settings), rng)

    figures, unobserved = defaultdict(list), []
    for each in map(simulated, range(years)):
        for name, lighting in {**each.lightings, "uncertain": each.uncertain}.items():
            figures[name].append(summary.yearly_figures(lighting, design.watts))
        unobserved.append(_share_outside(each.visits.steps, observed_lux.astype(float)))
    ours, uncertain = (np.array(figures.pop(name)) for name in ("augmented", "uncertain"))
    shown = summary.representative_year(ours)
    assessment = scoring.assess(key)
    result = {
        "office": office,
        "model": {
            "training": key.training,
            "alpha": key.alpha,
            "calibrated": bool(key.calibration),
            "sees_lamp": training.factors.sees_lamp,
            "chosen_by": "office" if alpha is None else "user",
            "existing_bpm": training.settings.model_dump(mode="json")["existing_bpm"],
        },
        "decisions": {
            "office": len(record.events),
            "experiment": int(tested.trials.sum()) if tested else 0,
        },
        "replay": assessment and assessment["replay"],
        "control": {"off_after_min": zone.off_after_min},
        "daylight": design.daylight.origin,
        "outside_observed_daylight": summary.rounded(float(np.mean(unobserved))),
        "presence": presence.origin,
        "calendar_year": year.number,
        "timezone": year.timezone,
        "watts": design.watts,
        "seed": seed,
        "years": years,
        "interval": summary.INTERVAL,
        "band_from": "office"
        if key.calibration or (alpha is None and scoring.calibrated)
        else "experiment",
        "augmented": summary.with_intervals(ours, uncertain),
        **{name: summary.with_intervals(np.array(each)) for name, each in figures.items()},
        "schedule": dict(zip(summary.FIGURES, map(summary.rounded, ours[shown]), strict=True)),
    }
    shares = simulated(shown).lightings["augmented"].hourly_shares(year.hours)
    files = {
        energyplus.SCHEDULE_FILE: energyplus.schedule_csv(year, shares),
        "lights.idf": idf,
        "summary.json": json.dumps(result, indent=2) + "\n",
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (out / name).write_bytes(text.encode())
    return result


def _share_outside(steps: Steps, observed_lux: Floats) -> float:
    """Of the entries and exits, those in less or more daylight than any that was observed."""
    lux = steps.lux[steps.events]
    lowest, highest = observed_lux.min(initial=np.inf), observed_lux.max(initial=-np.inf)
    is_outside = (lux < lowest - LOGGER_STEP_LUX) | (lux > highest + LOGGER_STEP_LUX)
    return float(is_outside.sum() / max(len(lux), 1))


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
