"""A zone's visits in one simulated year, and all that its options can share of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.design.daylight import Daylight
from bpm_tasks.design.draws import Seat
from bpm_tasks.design.presence import Presence, Stays, absence_ms
from bpm_tasks.design.year import Year
from bpm_tasks.method.factors import DEPARTURE, LONG_LEAVE, SHORT_LEAVE
from bpm_tasks.method.lamp import chain, tabulated
from bpm_tasks.method.lamp.lighting import Lighting
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.lightswitch import left_on
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS, LONG_LEAVE_MS


class InDaylight(NamedTuple):
    cells: Codes  # Each step's place in a table of chances.
    event_lux: Floats


@dataclass(eq=False)
class Days:
    """One year's presence, and what follows from it whoever is in."""

    visits: Visits
    _in_daylight: dict[int, InDaylight] = field(default_factory=dict)
    _luck: dict[int, chain.Luck] = field(default_factory=dict)

    @cached_property
    def following(self) -> Lighting:
        """The lamp that follows presence."""
        return chain.run_automatic_lamp(self.visits, 0)

    @cached_property
    def left_on(self) -> list[Floats]:
        """Pigg's chance at each exit, without and with a timer."""
        return [left_on(self.visits.absence_h, has_timer) for has_timer in (False, True)]

    def in_daylight(self, daylight: Daylight) -> InDaylight:
        if (key := id(daylight)) not in self._in_daylight:
            steps = replace(self.visits.steps, daylight=_daylight(daylight.hourly_lux))
            event_lux = steps.lux[self.visits.steps.events]
            self._in_daylight[key] = InDaylight(tabulated.cells_of(steps), event_lux)
        return self._in_daylight[key]

    def luck(self, seat: Seat) -> chain.Luck:
        if seat.year not in self._luck:
            rng = np.random.default_rng(seat.switches_seed)
            self._luck = {seat.year: chain.Luck.drawn(self.visits, rng)}
        return self._luck[seat.year]


class Calendar:
    """Draws one zone's days, and keeps the latest for its other options."""

    def __init__(self, year: Year) -> None:
        self._year = year
        self._latest: dict[Presence, tuple[int, Days]] = {}

    def days(self, presence: Presence, seat: Seat) -> Days:
        year = 0 if presence.is_fixed else seat.year
        if presence not in self._latest or self._latest[presence][0] != year:
            stays = presence.draw_year(self._year, np.random.default_rng(seat.days_seed))
            dark = np.zeros(self._year.hours)  # Each option brings its own: `Days.in_daylight`.
            self._latest[presence] = year, Days(visits_of(stays, dark))
        return self._latest[presence][1]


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
        daylight=_daylight(hourly_lux),
    )


def _daylight(hourly_lux: Floats) -> tuple[Floats, Floats]:
    """An hour's value stands for its middle."""
    return np.arange(0.5, len(hourly_lux), dtype=np.float64), hourly_lux
