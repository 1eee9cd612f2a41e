"""One zone's lamp through many simulated years, under our model and under two simpler ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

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
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.lightswitch import ExistingBpm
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
    existing: ExistingBpm

    def all_years(self) -> ZoneYears:
        figures, outside, lit_shares = [], [], np.zeros(self.year.hours)
        for seat in self.draws.seats(self.name):
            days = self._days(seat)
            lamps = self._lamps(seat, days), chain.run_automatic_lamp(days.visits, 0)
            figures.append(np.concatenate([self._figures(each) for each in lamps]))
            lit_shares += lamps[0].hourly_shares(self.year.hours)
            outside.append(days.share_outside(self._observed_lux))
        return ZoneYears(np.array(figures), lit_shares / len(figures), float(np.mean(outside)))

    def lit_shares(self, year: int) -> Floats:
        """Of each hour of one year, for the expected occupant."""
        seat = list(self.draws.seats(self.name))[year]
        return self._lamps(seat, self._days(seat)).hourly_shares(self.year.hours)

    def _lamps(self, seat: Seat, days: "_Days") -> chain.Lighting:
        """All but the one that follows presence."""
        zone, count = self.zone, len((EXPECTED, POSSIBLE, *self.draws.swept_alphas, EXISTING))
        if zone.control == "occupancy":
            lamp = chain.run_automatic_lamp(days.visits, zone.off_after_min / 60)
            return chain.Lighting(lamp.times_h.repeat(count, 0), lamp.lit.repeat(count, 0))
        tables = self.draws.tables(seat, zone.factors, zone.control and zone.control == "vacancy")
        timers_min = [zone.timer_min(seat.expected.source.timer_min)] * count
        timers_min[POSSIBLE] = zone.timer_min(seat.possible.source.timer_min)
        ours = tabulated.look_up(tables, days.cells)
        log_odds = np.concatenate([ours, days.published], axis=1, dtype=ours.dtype)
        off_after_h = np.array([[minutes or np.inf] for minutes in timers_min]) / 60
        rng = np.random.default_rng(seat.switches_seed)
        return chain.run_lamp(days.visits, log_odds, off_after_h, rng)

    def _figures(self, lamps: chain.Lighting) -> Floats:
        zone, lit_hours = self.zone, lamps.lit_hours
        full_hours = lamps.weighted_hours(zone.power_shares) if zone.dim_to_lux else lit_hours
        return np.column_stack([lit_hours, lamps.switch_ons, full_hours * zone.watts / 1000])

    def _days(self, seat: Seat) -> "_Days":
        source = seat.expected.source
        presence = self.presence[source]
        if source not in self._latest_days or not presence.is_fixed:
            stays = presence.draw_year(self.year, np.random.default_rng(seat.days_seed))
            visits = visits_of(stays, self.zone.daylight.hourly_lux)
            has_timer = self.zone.timer_min(source.timer_min) is not None
            published = chain.lightswitch_log_odds(self.existing, visits, has_timer)
            self._latest_days[source] = _Days(visits, tabulated.cells_of(visits.steps), published)
        return self._latest_days[source]

    @cached_property
    def _latest_days(self) -> dict[Source, "_Days"]:
        return {}

    @cached_property
    def _observed_lux(self) -> Floats:
        return np.concatenate([source.observed_lux for source in self.presence])


@dataclass(frozen=True, eq=False)
class _Days:
    """One year's presence, and what follows from it whoever is in."""

    visits: Visits
    cells: Codes
    published: Floats  # The log odds of Lightswitch-2002.

    def share_outside(self, observed_lux: Floats) -> float:
        """Of the entries and exits, those in less or more daylight than any that was observed."""
        lux = self.visits.steps.lux[self.visits.steps.events]
        lowest, highest = observed_lux.min(initial=np.inf), observed_lux.max(initial=-np.inf)
        is_outside = (lux < lowest - LOGGER_STEP_LUX) | (lux > highest + LOGGER_STEP_LUX)
        return float(is_outside.sum() / max(len(lux), 1))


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
