"""One zone's lamp through many simulated years, under our model and under two simpler ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.design.draws import Draws, Seat
from bpm_tasks.design.people import Source
from bpm_tasks.design.presence import Presence
from bpm_tasks.design.visits import Calendar, Days
from bpm_tasks.design.year import Year
from bpm_tasks.design.zone import Zone
from bpm_tasks.method.lamp import chain, tabulated
from bpm_tasks.method.lamp.lighting import Lighting, hourly_shares
from bpm_tasks.method.lamp.model import STAY
from bpm_tasks.method.lamp.tabulated import Lamps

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

    def lit_shares(self, year: int) -> Floats:
        """Of each hour of one year, for the expected occupant."""
        seat = list(self.draws.seats(self.name))[year]
        return hourly_shares([self.one_year(seat, Calendar(self.year))[1]], self.year.hours)

    def one_year(self, seat: Seat, calendar: Calendar) -> tuple[Floats, Lighting, float]:
        """Each lamp's figures, the expected one's lighting, and the share outside the observed."""
        zone, presence = self.zone, self.presence[seat.expected.source]
        days = calendar.days(presence, seat)
        count = len((EXPECTED, POSSIBLE, EXISTING)) + len(self.draws.swept_alphas) * seat.is_swept
        if zone.control == "occupancy":
            lamps = chain.run_automatic_lamp(days.visits, zone.off_after_min / 60)
            figures = self._figures(lamps).repeat(count, 0)
        else:
            lamps = self._lamps(seat, days, count)
            figures = self._figures(lamps)
        figures = np.concatenate([figures, self._figures(days.following)])
        return figures, lamps.first_run(), self._share_outside(days)

    def _lamps(self, seat: Seat, days: Days, count: int) -> Lighting:
        """All but the one that follows presence."""
        zone, visits, steps = self.zone, days.visits, days.visits.steps
        all_cells, luck = days.in_daylight(zone.daylight).cells, days.luck(seat)
        ours = self.draws.lamps(seat, zone.factors, zone.control and zone.control == "vacancy")
        lamps = [*ours, self.published]
        timers_min = [zone.timer_min(seat.expected.source.timer_min)] * count
        timers_min[POSSIBLE] = zone.timer_min(seat.possible.source.timer_min)

        at = tabulated.steps_that_count(lamps, steps, all_cells, luck.at_steps[0])
        cells, drawn = all_cells[at], luck.at_steps[0, at]
        outcomes = np.concatenate([drawn < each.chances.take(cells, 2) for each in lamps], axis=1)
        exits = np.flatnonzero(steps.kinds[at] > STAY) - 1
        outcomes[1, -1, exits] = drawn[exits] < days.left_on[timers_min[-1] is not None]
        mean_waits_h = np.concatenate([each.mean_waits_h for each in lamps])
        waits_h = luck.in_absences * mean_waits_h.take(steps.kinds[steps.absences], 1)
        off_after_h = np.array([[minutes or np.inf] for minutes in timers_min]) / 60
        return chain.follow(visits, at, outcomes, off_after_h, waits_h)

    def _figures(self, lamps: Lighting) -> Floats:
        zone, lit_hours = self.zone, lamps.lit_hours
        full_hours = lamps.weighted_hours(zone.power_shares) if zone.dim_to_lux else lit_hours
        return np.column_stack([lit_hours, lamps.switch_ons, full_hours * zone.watts / 1000])

    def _share_outside(self, days: Days) -> float:
        """Of the entries and exits, those in less or more daylight than any that was observed."""
        lux, (lowest, highest) = days.in_daylight(self.zone.daylight).event_lux, self._observed_lux
        is_outside = (lux < lowest - LOGGER_STEP_LUX) | (lux > highest + LOGGER_STEP_LUX)
        return np.count_nonzero(is_outside) / max(len(lux), 1)

    @cached_property
    def _observed_lux(self) -> tuple[float, float]:
        observed = np.concatenate([source.observed_lux for source in self.presence])
        return observed.min(initial=np.inf), observed.max(initial=-np.inf)


def all_years(options: Sequence[ZoneSimulation]) -> list[ZoneYears]:
    """Of one zone under each of these options, which share each year's presence and luck."""
    first, calendar = options[0], Calendar(options[0].year)
    seats = list(first.draws.seats(first.name))
    by_year = [[option.one_year(seat, calendar) for option in options] for seat in seats]
    results = []
    for years in zip(*by_year, strict=True):
        figures, lamps, outside = map(list, zip(*years, strict=True))
        if swept := [own[SWEPT] for own, seat in zip(figures, seats, strict=True) if seat.is_swept]:
            mean = np.mean(swept, axis=0)  # It stands in for the years that were not swept.
            figures = [
                own
                if seat.is_swept
                else np.concatenate([own[: SWEPT.start], mean, own[SWEPT.stop :]])
                for own, seat in zip(figures, seats, strict=True)
            ]
        shares = hourly_shares(lamps, first.year.hours)
        results.append(ZoneYears(np.array(figures), shares, float(np.mean(outside))))
    return results
