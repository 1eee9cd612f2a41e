"""An occupant's visits, cut into the steps at which the lamp can change. Times are in hours."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method.factors import DEPARTURE, ENTRY
from bpm_tasks.method.lamp.model import NIGHT, ON_LEAVE, STAY, STEP_H


@dataclass(frozen=True, eq=False)
class Visits:
    """A visit is a stay and the absence after it. Each array has a value for each visit."""

    entry_h: Floats
    exit_h: Floats
    until_h: Floats  # The next entry, or where the known time ends.
    exit_situation: Codes
    absence_h: Floats  # The whole absence, which may run on past `until_h`.
    daylight: tuple[Floats, Floats]  # Times, and lux on the desk without the lamp.
    # Levels of the conditions that were measured, by factor: a row for each entry and each exit.
    conditions: Mapping[str, Codes] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.entry_h)

    @cached_property
    def follows_on(self) -> Flags:
        """Whether each visit begins where the one before it ends."""
        return np.asarray(self.entry_h == np.append(np.nan, self.until_h)[:-1])

    @cached_property
    def is_followed(self) -> Flags:
        return np.roll(self.follows_on, -1)

    @cached_property
    def steps(self) -> Steps:
        # The tolerance keeps a stay of a whole number of steps from gaining one by rounding.
        in_stay = np.ceil((self.exit_h - self.entry_h) / STEP_H - 1e-6).astype(np.intp) - 1
        counts = in_stay.clip(min=0) + 3
        visit = np.repeat(np.arange(len(self)), counts)
        absences = np.cumsum(counts) - 1
        entries, exits = absences - counts + 1, absences - 1
        times_h = self.entry_h[visit] + (np.arange(len(visit)) - entries[visit]) * STEP_H
        times_h[exits], times_h[absences] = self.exit_h, self.until_h
        kinds = np.full(len(visit), STAY)
        kinds[entries], kinds[exits] = ENTRY, self.exit_situation
        kinds[absences] = np.where(self.exit_situation == DEPARTURE, NIGHT, ON_LEAVE)
        return Steps(times_h, kinds, self.daylight, visit, entries, exits, absences)


@dataclass(frozen=True, eq=False)
class Steps:
    """For each visit: its entry, every five minutes of its stay, its exit, and its absence."""

    times_h: Floats
    kinds: Codes
    daylight: tuple[Floats, Floats]
    visit: Codes
    # Where each visit's steps of these kinds are:
    entries: Codes
    exits: Codes
    absences: Codes

    @cached_property
    def lux(self) -> Floats:
        return np.interp(self.times_h, *self.daylight) if len(self.times_h) else self.times_h

    @cached_property
    def events(self) -> Codes:
        return np.column_stack([self.entries, self.exits]).ravel()

    @cached_property
    def by_kind(self) -> dict[int, Codes]:
        return {kind: np.flatnonzero(self.kinds == kind) for kind in range(NIGHT + 1)}
