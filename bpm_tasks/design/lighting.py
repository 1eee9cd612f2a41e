"""The lamp through many years at once. Arrays have a row for each year, a column for each event."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks._util.times import SECOND_MS
from bpm_tasks.design.presence import Stays, absence_ms
from bpm_tasks.design.switching import Predictor
from bpm_tasks.method.existing import ExistingBpm
from bpm_tasks.method.factors import LEAVE
from bpm_tasks.method.scoring.baselines import lightswitch_2002
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS, LONG_LEAVE_MS


@dataclass(frozen=True, eq=False)
class Events:
    """Entries and exits in turn. A year with fewer than the others is padded at its end."""

    times_h: Floats
    real: Flags
    entry: Flags
    contexts: pd.DataFrame  # a row for each real event
    hours: int

    @classmethod
    def of(cls, years: Sequence[Stays], hourly_lux: Floats) -> Self:
        hours = len(hourly_lux)
        counts = np.array([stays.size for stays in years])
        columns = np.arange(counts.max() + 1)
        real = columns < counts[:, None]
        entry = real & (columns % 2 == 0)
        times_h = np.full(real.shape, np.inf)
        times_h[real] = np.concatenate(years).ravel()
        away_ms = absence_ms(times_h[real], np.roll(times_h, -1, axis=1)[real])
        leave = np.select(
            [entry[real] | (away_ms >= DEPARTURE_MS), away_ms < LONG_LEAVE_MS],
            [LEAVE.levels.index("none"), LEAVE.levels.index("short")],
            LEAVE.levels.index("long"),
        )
        contexts = {
            "occupied": entry[real],
            "leave": pd.Categorical.from_codes(leave, pd.Index(map(str, LEAVE.levels))),
            # An hour's value stands for its middle.
            "work_area_lux": np.interp(times_h[real], np.arange(hours) + 0.5, hourly_lux),
            "absence_s": away_ms / SECOND_MS,
        }
        return cls(np.minimum(times_h, hours), real, entry, pd.DataFrame(contexts), hours)

    def spread(self, chances: Floats) -> Floats:
        """The real events' chances in their places, and zero in the padding."""
        padded = np.zeros(self.real.shape)
        padded[self.real] = chances
        return padded


@dataclass(frozen=True, eq=False)
class Lighting:
    events: Events
    lit: Flags  # after each event

    @property
    def lit_hours(self) -> Floats:
        return np.asarray(self._lit_spans_h().sum(axis=1))

    @property
    def switch_ons(self) -> Floats:
        return np.asarray((np.diff(self.lit, prepend=False) & self.lit).sum(axis=1), np.float64)

    def hourly_shares(self, year: int) -> Floats:
        """The share of each hour of one year in which the lamp is lit."""
        so_far_h = np.append(0, np.cumsum(self._lit_spans_h()[year]))
        bounds_h = np.arange(self.events.hours + 1)
        shares = np.diff(np.interp(bounds_h, self.events.times_h[year], so_far_h))
        return np.asarray(shares.clip(0, 1))

    def _lit_spans_h(self) -> Floats:
        return np.asarray(np.diff(self.events.times_h) * self.lit[:, :-1])


def under_updated_bpm(events: Events, chance_lit: Predictor, draws: Floats) -> Lighting:
    """`chance_lit` holds for an entry to an unlit lamp, and for an exit from a lit one."""
    lit = chance_lit(events.contexts)
    switch = np.where(events.contexts["occupied"], lit, 1 - lit)
    return _switched(events, draws < events.spread(switch))


def under_existing_bpm(events: Events, switch_on: ExistingBpm, draws: Floats) -> Lighting:
    """An existing BPM says nothing of switching off, so that follows Lightswitch-2002."""
    contexts = events.contexts
    switch_off = 1 - lightswitch_2002(contexts.assign(light_before=True))
    switch = np.where(contexts["occupied"], switch_on(contexts["work_area_lux"]), switch_off)
    return _switched(events, draws < events.spread(switch))


def following_presence(events: Events) -> Lighting:
    return _switched(events, events.real)


def _switched(events: Events, acts: Flags) -> Lighting:
    """To act at an entry is to see that the lamp is on, and at an exit that it is off."""
    last_act = np.maximum.accumulate(np.where(acts, np.arange(acts.shape[1]), -1), axis=1)
    return Lighting(events, (last_act >= 0) & np.take_along_axis(events.entry, last_act, axis=1))
