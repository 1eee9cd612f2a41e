"""When the occupant is in: days to draw from, and a year drawn from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.design.year import Year
from bpm_tasks.sensors.events.decisions import BRIDGED_VACANCY_MS

# A row of entry and exit for each stay, in hours.
Stays = Floats
WORKDAYS, WEEKEND_DAYS, WEEK_DAYS = 5, 2, 7


@dataclass(frozen=True, eq=False)
class Presence:
    """For Monday to Sunday, the days that it may be like. Their hours are clock time."""

    days_by_weekday: Sequence[Sequence[Stays]]
    origin: dict[str, Any]
    days_by_date: Mapping[date, Stays] = field(default_factory=dict)  # These are not drawn.

    @cached_property
    def is_fixed(self) -> bool:
        return all(len(days) == 1 for days in self.days_by_weekday)

    def draw_year(self, year: Year, rng: np.random.Generator) -> Stays:
        """The logged days are themselves a sample, so each year first resamples them."""
        pools = {id(days): rng.integers(len(days), size=len(days)) for days in self.days_by_weekday}
        draws, days = rng.random(len(year.weekdays)), [as_stays([])] * len(year.weekdays)
        for weekday, logged in enumerate(self.days_by_weekday):
            dates = np.flatnonzero(year.weekdays == weekday)
            picks = pools[id(logged)][(draws[dates] * len(logged)).astype(np.intp)]
            days[dates[0] :: WEEK_DAYS] = [logged[pick] for pick in picks.tolist()]
        for day, stays in self.days_by_date.items():
            if day.year != year.number:
                raise UserError(
                    f"The presence has the date {day}, but the simulated year is {year.number}. "
                    "Set `calendar_year=` (in a study, `calendar_year`)."
                )
            days[day.timetuple().tm_yday - 1] = stays
        midnights_h = np.repeat(year.clock_midnights_h, [len(day) for day in days])
        return _bridged((np.concatenate(days) + midnights_h[:, None]).clip(0, year.hours))


def as_stays(pairs_h: Sequence[tuple[float, float]]) -> Stays:
    return np.array(pairs_h, np.float64).reshape(-1, 2)


def standard_presence() -> Presence:
    workday = as_stays([(8, 10), (10.25, 12), (13, 15), (15.25, 17)])
    stated = "Monday to Friday 08:00-17:00, out 10:00-10:15, 12:00-13:00 and 15:00-15:15"
    return Presence(
        [[workday]] * WORKDAYS + [[as_stays([])]] * WEEKEND_DAYS,
        {"source": "standard", "description": f"the standard day: {stated}"},
    )


def _bridged(stays: Stays) -> Stays:
    """Stays joined where they overlap, or where the vacancy is too brief to be a leave."""
    stays = stays[stays[:, 0] < stays[:, 1]]
    entries_h, exits_h = np.sort(stays, axis=0).T
    opens = np.ones(len(stays), bool)
    opens[1:] = absence_ms(exits_h[:-1], entries_h[1:]) >= BRIDGED_VACANCY_MS
    return np.column_stack([entries_h[opens], exits_h[np.roll(opens, -1)]])


def absence_ms(exits_h: Floats, entries_h: Floats) -> Floats:
    """Rounded, so that a leave of exactly an hour is the same kind on every day."""
    return np.rint((entries_h - exits_h) * HOUR_MS)
