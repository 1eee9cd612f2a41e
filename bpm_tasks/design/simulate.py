"""`bpm simulate`: a study of one zone, with a summary, and one of its years as the schedule."""

import json
from typing import Any, NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design import energyplus
from bpm_tasks.design.study import Outcome, Study, prepare
from bpm_tasks.design.summary import INTERVAL, Band, rounded
from bpm_tasks.design.years import (
    EXISTING,
    EXPECTED,
    FIGURES,
    FOLLOWS_PRESENCE,
    LIT_HOURS,
    POSSIBLE,
    SWEPT,
)
from bpm_tasks.design.zone import Zone
from bpm_tasks.lab.opened import Lab

_ONLY = "design"  # The name of the one option, and of its one zone.
_SCHEDULE = "schedule.csv"


class SimulatedZone(NamedTuple):
    summary: dict[str, Any]  # As summary.json.
    files: dict[str, str]  # By name: the schedule, its IDF objects and the summary.
    outcome: Outcome


def simulate(
    lab: Lab,
    office: str,
    zone: Zone,
    *,
    alpha: float | None,
    calendar_year: int | None,
    years: int,
    seed: int,
) -> SimulatedZone:
    if not 0 < zone.watts < np.inf:
        raise UserError(f"`watts=` is {zone.watts:g}. Give the lamps' power, above 0.")
    if alpha is not None and not 0 <= alpha <= 1:
        raise UserError(f"`alpha=` is {alpha:g}. Give a ratio from 0 to 1.")
    study = Study((office,), {_ONLY: {_ONLY: zone}}, alpha, calendar_year)
    simulation = prepare(lab, study, years=years, seed=seed)
    idf = energyplus.lights_idf(simulation.year, {office: zone}, _SCHEDULE)
    outcome, (source,) = simulation.run(), simulation.sources
    figures, one = outcome.figures(_ONLY), simulation.zones[_ONLY, _ONLY]
    lit_hours = figures[:, EXPECTED, LIT_HOURS]
    shown = int(np.abs(lit_hours - lit_hours.mean()).argmin())
    swept = zip(simulation.draws.swept_alphas, figures[:, SWEPT].mean(axis=0), strict=True)
    summary = {
        "office": office,
        "model": {
            "training": source.training,
            "alpha": rounded(sum(source.alphas) / len(source.alphas)),
            "calibrated": bool(source.holder and source.holder.calibration),
            "sees_lamp": source.factors.sees_lamp,
            "chosen_by": "office" if source.alpha_from == "holder" else source.alpha_from,
            "existing_bpm": lab.settings.method.model_dump(mode="json")["existing_bpm"],
        },
        "people": len(source.people),
        "decisions": source.decisions,
        "replay": source.replay,
        "control": {"off_after_min": source.timer_min},
        "daylight": zone.daylight.origin,
        "outside_observed_daylight": rounded(outcome.years[_ONLY, _ONLY].outside_observed_daylight),
        "presence": one.presence[source].origin,
        "calendar_year": simulation.year.number,
        "timezone": simulation.year.timezone,
        "watts": zone.watts,
        "seed": seed,
        "years": years,
        "interval": INTERVAL,
        "band_from": "office" if source.doubt and source.doubt.is_calibrated else "experiment",
        "augmented": _bands(figures[:, EXPECTED], figures[:, POSSIBLE]),
        "existing": _bands(figures[:, EXISTING]),
        "follows_presence": _bands(figures[:, FOLLOWS_PRESENCE]),
        "by_alpha": [{"alpha": alpha, **_named(means)} for alpha, means in swept],
        "schedule": _named(figures[shown, EXPECTED]),
    }
    schedule = energyplus.schedule_csv(simulation.year, {"lit_fraction": one.lit_shares(shown)})
    as_json = json.dumps(summary, indent=2) + "\n"
    files = {_SCHEDULE: schedule, "lights.idf": idf, "summary.json": as_json}
    return SimulatedZone(summary, files, outcome)


def _bands(*years: Floats) -> dict[str, dict[str, float]]:
    return {
        figure: Band.of(*(each[:, at] for each in years))._asdict()
        for at, figure in enumerate(FIGURES)
    }


def _named(figures: Floats) -> dict[str, float]:
    return dict(zip(FIGURES, map(rounded, figures), strict=True))
