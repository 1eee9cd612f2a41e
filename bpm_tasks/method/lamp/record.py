"""What an office's loggers saw, in the form that calibration and replay take."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.method.lamp.model import STAY, STEP_H
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.method.lamp.timer import find_timer_min

# An event's light is read this long after it, and its previous state this long before.
SETTLING_H = 3 / 60
FOLDS = 10


@dataclass(frozen=True, eq=False)
class OfficeRecord:
    events: pd.DataFrame  # Rows of the `scored_events` view.
    visits: Visits  # Those whose entry and exit are both among the events.
    entry_rows: Codes  # Each visit's entry, as a position in `events`. Its exit is the next.
    # The measured lamp: its state from each of these times until the next.
    lamp_times_h: Floats
    lamp_lit: Flags
    stated_timer_min: float | Literal[False] | None = None  # False says that there is no timer.

    @cached_property
    def event_days(self) -> Codes:
        """Each event's local date, as an ordinal."""
        return np.array([day.toordinal() for day in self.events["day"]], np.intp)

    @cached_property
    def days(self) -> Codes:
        return np.unique(self.event_days)

    @property
    def visit_days(self) -> Codes:
        return self.event_days[self.entry_rows]

    @property
    def folds(self) -> list[Codes]:
        """The days dealt out in turn, to be held out one share at a time."""
        return [self.days[first::FOLDS] for first in range(min(FOLDS, len(self.days)))]

    def timer_min(self, without: Codes | tuple[()] = ()) -> float | None:
        """The timer's delay, as stated, or else as found on all days but those in `without`."""
        if self.stated_timer_min is not None:
            return self.stated_timer_min or None
        return find_timer_min(self.lit_absences[~self.lit_absences["day"].isin(without)])

    def is_lit(self, times_h: Floats) -> Flags:
        begun = np.searchsorted(self.lamp_times_h, times_h, side="right")
        return np.asarray(np.append(False, self.lamp_lit)[begun])

    @property
    def lit_hours(self) -> float:
        """Within the visits."""
        so_far_h = np.append(0, np.cumsum(np.diff(self.lamp_times_h) * self.lamp_lit[:-1]))
        spans_h = np.interp([self.visits.entry_h, self.visits.until_h], self.lamp_times_h, so_far_h)
        return float(np.diff(spans_h, axis=0).sum())

    @cached_property
    def lit_absences(self) -> pd.DataFrame:
        """The absences with the lamp left on: `lit_h` from the exit, and whether it `went_off`."""
        visits = self.visits
        settled_h = visits.exit_h + SETTLING_H
        next_change = np.searchsorted(self.lamp_times_h, settled_h, side="right")
        off_h = np.append(self.lamp_times_h, np.inf)[next_change]
        # A switch just before the next entry belongs to that entry.
        end_h = visits.until_h - SETTLING_H
        absences = {
            "day": self.visit_days,
            "kind": visits.steps.kinds[visits.steps.absences],
            "lit_h": np.minimum(off_h, end_h) - visits.exit_h,
            "went_off": off_h < end_h,
        }
        return pd.DataFrame(absences)[self.is_lit(settled_h) & (end_h > settled_h)]

    @cached_property
    def between_events(self) -> pd.DataFrame:
        """How many five-minute `steps` began alike, and how many of them `ended_lit`.

        There is a row for each `day`, `kind`, `was_lit` and narrow band of `lux`.
        """
        visits, steps = self.visits, self.visits.steps
        at = steps.by_kind[STAY]
        visit = steps.visit[at]
        # The steps of a stay run from its entry's outcome to its exit's previous state.
        since_h = steps.times_h[at] - STEP_H + SETTLING_H
        last_h = np.maximum(visits.exit_h - SETTLING_H, visits.entry_h + SETTLING_H)[visit]
        until_h = np.where(steps.kinds[at + 1] == STAY, since_h + STEP_H, np.inf)
        stays = {
            "day": self.visit_days[visit],
            "kind": STAY,
            "was_lit": self.is_lit(np.minimum(since_h, last_h)),
            "lux": np.expm1(np.round(4 * np.log1p(steps.lux[at])) / 4),
            "steps": 1.0,
            "ended_lit": self.is_lit(np.minimum(until_h, last_h)).astype(float),
        }
        lit = self.lit_absences
        count = np.maximum((lit["lit_h"] - SETTLING_H) / STEP_H, 1)
        absences = lit[["day", "kind"]].assign(
            was_lit=True, lux=0.0, steps=count, ended_lit=count - lit["went_off"]
        )
        both = pd.concat([pd.DataFrame(stays), absences])
        return both.groupby(["day", "kind", "was_lit", "lux"], as_index=False).sum()
