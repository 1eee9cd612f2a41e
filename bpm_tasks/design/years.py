"""The lamp through many simulated years, under our model and under two simpler ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.design.presence import Presence, Stays, absence_ms
from bpm_tasks.design.year import Year
from bpm_tasks.method.factors import DEPARTURE, LONG_LEAVE, SHORT_LEAVE
from bpm_tasks.method.lamp import chain
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.lightswitch import ExistingBpm
from bpm_tasks.method.table import logit
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS, LONG_LEAVE_MS


@dataclass(frozen=True, eq=False)
class Zone:
    year: Year
    hourly_lux: Floats
    presence: Presence
    off_after_min: float | None


@dataclass(frozen=True, eq=False)
class SimulatedYear:
    """One draw of the days of presence, and the lamp on those days under each model."""

    visits: Visits
    lightings: dict[str, chain.Lighting]
    # The same as "augmented", but for an occupant drawn from the model's uncertainty.
    uncertain: chain.Lighting


def simulate_year(
    zone: Zone, model: LampModel, doubt: LampModel, existing: ExistingBpm, rng: np.random.Generator
) -> SimulatedYear:
    """`doubt` is the model from whose uncertainty the other occupant is drawn."""
    visits = visits_of(zone.presence.draw_year(zone.year, rng), zone.hourly_lux)
    off_after_h = (zone.off_after_min or np.inf) / 60
    run = partial(chain.run_lamp, visits, off_after_h=off_after_h, rng=rng)
    ours = chain.model_log_odds(model, visits)
    lightings = {
        "augmented": run(ours),
        "existing": run(chain.lightswitch_log_odds(existing, visits, bool(zone.off_after_min))),
        "follows_presence": run(logit(chain.presence_chances(visits))),
    }
    centre = ours if doubt is model else chain.model_log_odds(doubt, visits)
    drawn = chain.with_uncertainty(centre, doubt, visits, 1, rng)
    return SimulatedYear(visits, lightings, run(drawn))


def visits_of(stays: Stays, hourly_lux: Floats) -> Visits:
    hours, (entry_h, exit_h) = len(hourly_lux), stays.T
    away_ms = absence_ms(exit_h, np.append(entry_h, np.inf)[1:])
    kinds = np.array([SHORT_LEAVE, LONG_LEAVE, DEPARTURE])
    return Visits(
        entry_h,
        exit_h,
        until_h=np.append(entry_h, hours)[1:],
        exit_situation=kinds[np.digitize(away_ms, [LONG_LEAVE_MS, DEPARTURE_MS])],
        absence_h=away_ms / HOUR_MS,
        # An hour's value stands for its middle.
        daylight=(np.linspace(0.5, hours - 0.5, hours), hourly_lux),
    )
