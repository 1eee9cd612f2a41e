"""One zone's lamp through many simulated years, under our model and under two simpler ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.design.draws import Draws, Seat
from bpm_tasks.design.occupants import Source
from bpm_tasks.design.presence import Presence, Stays, absence_ms
from bpm_tasks.design.year import Year
from bpm_tasks.design.zone import Zone
from bpm_tasks.method.factors import DEPARTURE, LONG_LEAVE, SHORT_LEAVE
from bpm_tasks.method.lamp import chain, tabulated
from bpm_tasks.method.lamp.lighting import Lighting, hourly_shares
from bpm_tasks.method.lamp.model import STAY
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.lamp.tabulated import Lamps
from bpm_tasks.method.lightswitch import left_on
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS, LONG_LEAVE_MS

# The lamps that are run through each year. Those at each swept α lie between the second and third.
EXPECTED, POSSIBLE, EXISTING, FOLLOWS_PRESENCE = 0, 1, -2, -1
SWEPT = slice(2, -2)
FIGURES = ("lit_hours", "switchings", "kwh")
LIT_HOURS, SWITCHINGS, KWH = range(len(FIGURES))
# A U12 reads in steps of 8 lux, and gives 4 in darkness.
LOGGER_STEP_LUX = 8


@dataclass(frozen=True, eq=False)
class ZoneYears:
    figures: Floats  # [year, lamp, figure]
    lit_shares: Floats  # Of each hour, for the expected occupant, as the mean of the years.
    outside_observed_daylight: float  # The share of the entries and exits.


@dataclass(frozen=True, eq=False)
class ZoneSimulation:
    name: str
    zone: Zone
    year: Year
    presence: Mapping[Source, Presence]  # A person brings the days of their own office.
    draws: Draws
    published: Lamps  # Lightswitch-2002.
    # For each presence, the latest year's visits, and what this zone's daylight makes of them.
    _lit: dict[Presence, "_InDaylight"] = field(default_factory=dict, init=False, repr=False)

    def lit_shares(self, year: int) -> Floats:
        """Of each hour of one year, for the expected occupant."""
        seat = list(self.draws.seats(self.name))[year]
        return hourly_shares([self.one_year(seat, _Calendar(self.year))[1]], self.year.hours)

    def one_year(self, seat: Seat, calendar: "_Calendar") -> tuple[Floats, Lighting, float]:
        """Each lamp's figures, the expected one's lighting, and the share outside the observed."""
        zone, presence = self.zone, self.presence[seat.expected.source]
        visits, count = calendar.visits(presence, seat), len(self.draws.swept_alphas) + 3
        if presence not in self._lit or self._lit[presence].visits is not visits:
            self._lit[presence] = self._in_daylight(visits)
        lit = self._lit[presence]
        if zone.control == "occupancy":
            lamps = chain.run_automatic_lamp(visits, zone.off_after_min / 60)
            figures = self._figures(lamps).repeat(count, 0)
        else:
            lamps = self._lamps(seat, lit, calendar.luck(visits, seat), count)
            figures = self._figures(lamps)
        return np.concatenate([figures, lit.following_figures]), lamps.first_run(), lit.outside

    def _lamps(self, seat: Seat, lit: "_InDaylight", luck: chain.Luck, count: int) -> Lighting:
        """All but the one that follows presence."""
        zone, visits, steps = self.zone, lit.visits, lit.visits.steps
        ours = self.draws.lamps(seat, zone.factors, zone.control and zone.control == "vacancy")
        lamps = [*ours, self.published]
        timers_min = [zone.timer_min(seat.expected.source.timer_min)] * count
        timers_min[POSSIBLE] = zone.timer_min(seat.possible.source.timer_min)

        at = tabulated.steps_that_count(lamps, steps, lit.cells, luck.at_steps[0])
        cells, drawn = lit.cells[at], luck.at_steps[0, at]
        outcomes = np.concatenate([drawn < each.chances.take(cells, 2) for each in lamps], axis=1)
        exits = np.flatnonzero(steps.kinds[at] > STAY) - 1
        outcomes[1, -1, exits] = drawn[exits] < lit.left_on[timers_min[-1] is not None]
        mean_waits_h = np.concatenate([each.mean_waits_h for each in lamps])
        waits_h = luck.in_absences * mean_waits_h.take(steps.kinds[steps.absences], 1)
        off_after_h = np.array([[minutes or np.inf] for minutes in timers_min]) / 60
        return chain.follow(visits, at, outcomes, off_after_h, waits_h)

    def _figures(self, lamps: Lighting) -> Floats:
        zone, lit_hours = self.zone, lamps.lit_hours
        full_hours = lamps.weighted_hours(zone.power_shares) if zone.dim_to_lux else lit_hours
        return np.column_stack([lit_hours, lamps.switch_ons, full_hours * zone.watts / 1000])

    def _in_daylight(self, visits: Visits) -> "_InDaylight":
        steps = replace(visits.steps, daylight=_daylight(self.zone.daylight.hourly_lux))
        lux, (lowest, highest) = steps.lux[steps.events], self._observed_lux
        is_outside = (lux < lowest - LOGGER_STEP_LUX) | (lux > highest + LOGGER_STEP_LUX)
        return _InDaylight(
            visits,
            tabulated.cells_of(steps),
            [left_on(visits.absence_h, has_timer) for has_timer in (False, True)],
            self._figures(chain.run_automatic_lamp(visits, 0)),
            float(is_outside.sum() / max(len(lux), 1)),
        )

    @cached_property
    def _observed_lux(self) -> tuple[float, float]:
        observed = np.concatenate([source.observed_lux for source in self.presence])
        return observed.min(initial=np.inf), observed.max(initial=-np.inf)


def all_years(options: Sequence[ZoneSimulation]) -> list[ZoneYears]:
    """Of one zone under each of these options, which share each year's presence and luck."""
    first, calendar = options[0], _Calendar(options[0].year)
    seats = first.draws.seats(first.name)
    by_year = [[option.one_year(seat, calendar) for option in options] for seat in seats]
    results = []
    for years in zip(*by_year, strict=True):
        figures, lamps, outside = map(list, zip(*years, strict=True))
        shares = hourly_shares(lamps, first.year.hours)
        results.append(ZoneYears(np.array(figures), shares, float(np.mean(outside))))
    return results


class _InDaylight(NamedTuple):
    """What follows from one year's visits and a zone's daylight, whoever is in."""

    visits: Visits
    cells: Codes
    left_on: list[Floats]  # Pigg's chance at each exit, without and with a timer.
    following_figures: Floats  # Of the lamp that follows presence.
    outside: float  # The share of entries and exits in less or more daylight than was observed.


class _Calendar:
    """Draws one zone's visits and luck, and keeps the latest for its other options."""

    def __init__(self, year: Year) -> None:
        self._year = year
        self._visits: dict[Presence, tuple[int, Visits]] = {}
        self._luck: dict[tuple[Visits, int], chain.Luck] = {}

    def visits(self, presence: Presence, seat: Seat) -> Visits:
        year = 0 if presence.is_fixed else seat.year
        if presence not in self._visits or self._visits[presence][0] != year:
            stays = presence.draw_year(self._year, np.random.default_rng(seat.days_seed))
            self._visits[presence] = year, visits_of(stays, np.zeros(self._year.hours))
        return self._visits[presence][1]

    def luck(self, visits: Visits, seat: Seat) -> chain.Luck:
        if (key := (visits, seat.year)) not in self._luck:
            self._luck = {key: chain.Luck.drawn(visits, np.random.default_rng(seat.switches_seed))}
        return self._luck[key]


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
