"""A study: each option's zones, through the same years with the same people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bpm_tasks._util import progress
from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.processes import in_processes, process_count
from bpm_tasks.design.daylight.timeline import UTC_AS_LOCAL
from bpm_tasks.design.draws import Draws
from bpm_tasks.design.measured import TooFewDaysError, measured_presence
from bpm_tasks.design.occupants import occupants_of
from bpm_tasks.design.people import Source
from bpm_tasks.design.presence import Presence, standard_presence
from bpm_tasks.design.summary import Band, rounded
from bpm_tasks.design.timetable import read_timetable
from bpm_tasks.design.year import Year
from bpm_tasks.design.years import (
    EXPECTED,
    KWH,
    LIT_HOURS,
    POSSIBLE,
    ZoneSimulation,
    ZoneYears,
    all_years,
)
from bpm_tasks.design.zone import Zone
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.experiment.own_factors import level_positions
from bpm_tasks.method.lamp import tabulated

TOTAL = "all"  # In place of a zone's name.
_STEP = "Simulating the years"
_LEAST_ZONE_YEARS_EACH = 3000


@dataclass(frozen=True)
class Study:
    offices: tuple[str, ...]
    options: Mapping[str, Mapping[str, Zone]]  # Each has the same zones. The first is the base.
    alpha: float | None = None
    calendar_year: int | None = None

    @property
    def base(self) -> str:
        return next(iter(self.options))

    @property
    def zones(self) -> list[str]:
        return list(self.options[self.base])


@dataclass(frozen=True, eq=False)
class Simulation:
    """A study whose inputs are all read and checked."""

    study: Study
    year: Year
    sources: list[Source]
    draws: Draws
    zones: Mapping[tuple[str, str], ZoneSimulation]  # By option and zone.

    def run(self) -> Outcome:
        # Options that leave a zone alike have the very same simulation of it.
        by_zone = [
            list(dict.fromkeys(self.zones[option, name] for option in self.study.options))
            for name in self.study.zones
        ]
        zone_years = self.draws.years * sum(map(len, by_zone))
        count = min(process_count(zone_years, _LEAST_ZONE_YEARS_EACH), len(by_zone))
        found = in_processes(_simulate, by_zone, count, _STEP) if count > 1 else _simulate(by_zone)
        years = dict(zip(chain(*by_zone), chain(*found), strict=True))
        return Outcome(self, {pair: years[each] for pair, each in self.zones.items()})


def _simulate(by_zone: Sequence[Sequence[ZoneSimulation]]) -> list[list[ZoneYears]]:
    found = []
    with threadpool_limits(1, "blas"):  # The matrices are small: threads would only wait.
        for done, options in enumerate(by_zone):
            progress.report(_STEP, done / len(by_zone))
            found.append(all_years(options))
    return found


@dataclass(frozen=True, eq=False)
class Outcome:
    simulation: Simulation
    years: Mapping[tuple[str, str], ZoneYears]  # By option and zone.

    @property
    def study(self) -> Study:
        return self.simulation.study

    def figures(self, option: str, zone: str = TOTAL) -> Floats:
        """As `[year, lamp, figure]`."""
        zones = self.study.zones if zone == TOTAL else [zone]
        return np.asarray(np.sum([self.years[option, each].figures for each in zones], axis=0))

    def band(self, option: str, zone: str = TOTAL, figure: int = KWH) -> Band:
        return Band.of(*self.figures(option, zone)[:, [EXPECTED, POSSIBLE], figure].T)

    def saving(self, option: str, against: str, zone: str = TOTAL) -> Band:
        """In kWh. Each year of one option is set against the same year of the other."""
        saved = self.figures(against, zone) - self.figures(option, zone)
        return Band.of(*saved[:, [EXPECTED, POSSIBLE], KWH].T)

    def power_shares(self, option: str, zone: str) -> Floats:
        """The share of its full power that a zone draws in each hour, as the mean of the years."""
        return self.years[option, zone].lit_shares * self.study.options[option][zone].power_shares

    @cached_property
    def results(self) -> pd.DataFrame:
        rows = [
            (
                option,
                zone,
                rounded(self.figures(option, zone)[:, EXPECTED, LIT_HOURS].mean()),
                *self.band(option, zone),
                *self.saving(option, self.study.base, zone),
            )
            for option in self.study.options
            for zone in (*self.study.zones, TOTAL)
        ]
        columns = "option zone lit_hours kwh kwh_low kwh_high saving_kwh saving_low saving_high"
        return pd.DataFrame(rows, columns=columns.split())


def prepare(lab: Lab, study: Study, *, years: int, seed: int) -> Simulation:
    if years < 1 or seed < 0:
        raise UserError("`years=` must be 1 or more, and `seed=` 0 or more.")
    if not 1970 <= (study.calendar_year or 1970) <= 2200:
        raise UserError("`calendar_year=` must be from 1970 to 2200.")
    zones = [zone for option in study.options.values() for zone in option.values()]
    files = {len(zone.daylight.hourly_lux): zone.daylight.origin["file"] for zone in zones}
    if len(files) > 1:
        found = " and ".join(f"{file} has {hours:,}" for hours, file in files.items())
        raise UserError(f"The daylight files must have as many hours, but {found}.")
    year = Year.lasting(next(iter(files)), lab.settings.timezone, study.calendar_year)
    _check_clocks(zones, lab.settings.zone)
    sources = occupants_of(lab, study.offices, study.alpha)
    draws = Draws(sources, years, len(study.zones), seed)
    published = tabulated.Lamps([tabulated.lightswitch(existing_bpm(lab.settings.method))])
    presence_of = cache(partial(_chosen_presence, lab))

    simulations: dict[tuple[str, str], ZoneSimulation] = {}
    made: dict[tuple[str, Zone], ZoneSimulation] = {}
    for option, own in study.options.items():
        for name, zone in own.items():
            try:
                for source in sources:
                    level_positions(source.factors, zone.factors)
            except UserError as error:
                raise UserError(f"Zone {name} of option {option}: {error}") from None
            presence = {each: presence_of(each.office, zone.presence) for each in sources}
            simulations[option, name] = made.setdefault(
                (name, zone), ZoneSimulation(name, zone, year, presence, draws, published)
            )
    return Simulation(study, year, sources, draws, simulations)


def _check_clocks(zones: list[Zone], site: ZoneInfo) -> None:
    """Some tools write real UTC, and others put its sign on local times."""
    winter = datetime(2017, 1, 1, tzinfo=site)
    for origin in (zone.daylight.origin for zone in zones):
        if UTC_AS_LOCAL in origin.get("notes", ()) and winter.utcoffset() != winter.dst():
            raise UserError(
                f"{origin['file']}: The times are marked as UTC, and the lab is in {site}. Write "
                "them in the site's standard time, with no offset."
            )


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
        reason = {"reason": str(error)} if lab.folder.office(office).loggers else {}
        return Presence(standard.days_by_weekday, standard.origin | reason)
