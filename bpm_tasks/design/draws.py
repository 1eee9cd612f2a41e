"""Who sits in each zone in each simulated year. Every option of a study gets the same draws.

Each year has two occupants. The *expected* one is a person just as modelled, and gives the mean.
The *possible* one is a person whom the evidence cannot rule out, and gives the band. What we may
have learned wrongly is drawn once a year for all zones, so more zones do not average it away.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.design.people import SWEPT_ALPHAS, Levels, Person, Source, log_odds_of
from bpm_tasks.method.lamp import tabulated
from bpm_tasks.method.lamp.model import SHIFTS, LampModel
from bpm_tasks.method.lamp.tabulated import Lamps
from bpm_tasks.method.lamp.uncalibrated import SHARED_VARIANCE

# Each kind of draw has a stream of its own.
_ALPHAS, _MIX, _SHARED_ERROR, _OWN_ERROR, _SEATS, _DAYS, _SWITCHES = range(7)
_LAMPS_KEPT = 600  # Each takes 0.2 MB or more.
_ZONES_SWEPT_IN_FULL, _LEAST_SWEPT_YEARS = 5, 10

ModelOrAlpha = LampModel | float


class Seat(NamedTuple):
    """One zone in one year."""

    year: int
    expected: Person
    possible: Person
    days_seed: list[int]
    switches_seed: list[int]
    is_swept: bool  # Whether the year is run at each of the swept αs too.


class Draws:
    def __init__(self, sources: Sequence[Source], years: int, zones: int, seed: int) -> None:
        self.people = [person for source in sources for person in source.people]
        self.swept_alphas = SWEPT_ALPHAS if all(each.can_sweep for each in sources) else ()
        self.years, self._seed = years, seed
        # Only the sweep's total is shown, and many zones steady that as well as many years do.
        self._swept_every = max(min(zones // _ZONES_SWEPT_IN_FULL, years // _LEAST_SWEPT_YEARS), 1)
        self._alpha_places = self._evenly(_ALPHAS)
        # The people whom we know are themselves a sample, so each year weighs them afresh.
        mixes = self._rng(_MIX).dirichlet(np.ones(len(self.people)), years)
        self._cumulative_mixes = mixes.cumsum(axis=1)[:, :-1]
        self._shared_errors = self._rng(_SHARED_ERROR).normal(size=(years, len(SHIFTS)))

    # Each process makes these caches for itself.
    @cached_property
    def _lamps(self) -> Callable[..., Lamps]:
        return lru_cache(_LAMPS_KEPT)(self._new_lamps)

    @cached_property
    def _possible_lamp(self) -> Callable[..., Lamps]:
        return lru_cache(_LAMPS_KEPT)(self._new_possible_lamp)

    def seats(self, zone: str) -> Iterator[Seat]:
        """They go by the zone's name, so that adding a zone changes no other."""
        name = zlib.crc32(zone.encode())
        for year, place in enumerate(self._evenly(_SEATS, name)):
            yield Seat(
                year,
                self.people[int(place * len(self.people))],
                self.people[np.searchsorted(self._cumulative_mixes[year], place)],
                [self._seed, _DAYS, name, year],
                [self._seed, _SWITCHES, name, year],
                bool(self.swept_alphas)
                and (int(place * self.years) + name) % self._swept_every == 0,
            )

    def lamps(self, seat: Seat, factors: Mapping[str, str], has_timer: bool | None) -> list[Lamps]:
        """The expected occupant's, the possible one's, and any at the swept αs.

        `has_timer` is None if each person keeps the control of their own room.
        """
        person, room = seat.expected, (tuple(factors.items()), has_timer)
        model = person.source.holders_model or self._alpha(person, seat.year)
        return [
            self._lamps(person, (model,), *room),
            self._possible_lamp(seat.possible, seat.year, *room),
            *([self._lamps(person, self.swept_alphas, *room)] if seat.is_swept else []),
        ]

    def _new_lamps(
        self, person: Person, models: Sequence[ModelOrAlpha], levels: Levels, has_timer: bool | None
    ) -> Lamps:
        return Lamps([_log_odds(person, each, levels, has_timer) for each in models])

    def _new_possible_lamp(
        self, person: Person, year: int, levels: Levels, has_timer: bool | None
    ) -> Lamps:
        doubt, alpha = person.source.doubt, self._alpha(person, year)
        table = _log_odds(person, doubt or alpha, levels, has_timer)
        error = self._error(person, doubt or person.models[alpha], year)
        return Lamps([tabulated.shifted(table, error)])

    def _alpha(self, person: Person, year: int) -> float:
        alphas = person.source.alphas
        return alphas[int(self._alpha_places[year] * len(alphas))]

    def _error(self, person: Person, doubt: LampModel, year: int) -> Floats:
        own = self._rng(_OWN_ERROR, year, self.people.index(person)).normal(size=len(SHIFTS))
        shared = np.sqrt(_shared_variance(doubt)) * self._shared_errors[year]
        return np.asarray(_own_doubt(doubt) @ own + shared)

    def _evenly(self, *stream: int) -> Floats:
        """A number from 0 to 1 for each year. They are spread evenly, which steadies the means."""
        rng = self._rng(*stream)
        return np.asarray((rng.permutation(self.years) + rng.random()) / self.years)

    def _rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *stream])


@lru_cache(_LAMPS_KEPT)
def _log_odds(
    person: Person, model_or_alpha: ModelOrAlpha, levels: Levels, has_timer: bool | None
) -> Floats:
    if isinstance(model_or_alpha, LampModel):
        table = log_odds_of(model_or_alpha, levels)
    else:
        table = person.log_odds(model_or_alpha, levels)
    if has_timer is None or has_timer == (person.source.timer_min is not None):
        return table
    return tabulated.with_other_control(table, has_timer)


def _shared_variance(model: LampModel) -> Floats:
    """A calibrated BPM has seen a real room, so all its doubt is about its own occupant."""
    return np.asarray(SHARED_VARIANCE * (not model.is_calibrated))


@lru_cache(_LAMPS_KEPT)
def _own_doubt(model: LampModel) -> Floats:
    """A square root of the covariance that is this person's alone."""
    variances, axes = np.linalg.eigh(model.covariance - np.diag(_shared_variance(model)))
    return np.asarray(axes * np.sqrt(variances.clip(min=0)) @ axes.T)
