"""An office's presence, lamp and daylight through time: what lies between its events."""

from dataclasses import dataclass
from typing import Literal, Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import HOUR_MS, to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import OUTDOOR, PAPER_FACTORS
from bpm_tasks.method.lamp.record import OfficeRecord
from bpm_tasks.method.lamp.steps import Visits
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import office_channels, state_timelines
from bpm_tasks.sensors.events.decisions import DEPARTURE_MS
from bpm_tasks.sensors.events.whole_office import held_back_ms, presence_and_any_light
from bpm_tasks.sensors.inference.office import InferredLamp
from bpm_tasks.sensors.inference.weeks import stored_stretches


@dataclass(frozen=True, eq=False)
class Recording:
    presence: states.Timeline
    light: states.Timeline
    held_back_ms: list[tuple[int, int]]  # The stretches that failed a check.
    daylight: pd.DataFrame  # `ms` and `lux`, during the stays.

    @classmethod
    def read(cls, transaction: Transaction, office: str, zone: ZoneInfo) -> Self:
        timelines = state_timelines(transaction, office_channels(transaction, office))
        inferred = InferredLamp.of(stored_stretches(transaction, office))
        presence, light = presence_and_any_light(timelines, inferred, zone)
        return cls(
            presence,
            states.without_flicker(light),
            held_back_ms(transaction, office),
            transaction.frame("events.stay_daylight", office=office),
        )

    def record(
        self, events: pd.DataFrame, stated_timer_min: float | Literal[False] | None
    ) -> OfficeRecord:
        """These scored events, with each visit that they begin and end."""
        events = events.reset_index(drop=True)
        times_ms = np.array([to_ms(moment) for moment in events["occurred_at"]], np.int64)
        stretch = np.searchsorted(self.presence.starts_ms, times_ms, side="right") - 1
        entries = np.flatnonzero(events["occupied"].to_numpy(bool)[:-1] & (np.diff(stretch) == 1))
        trusted_until_ms = self._trusted_until_ms(times_ms[entries])
        is_whole = trusted_until_ms >= times_ms[entries + 1]
        entries, exits = entries[is_whole], entries[is_whole] + 1

        next_entry_ms = self.presence.ends_ms[stretch[exits]]
        # The latest absence grows with every download. Its first hours are already settled.
        is_open = ~np.append(self.presence.observed, False)[stretch[exits] + 1]
        until_ms = np.where(is_open, times_ms[exits] + DEPARTURE_MS, next_entry_ms)
        contexts = Contexts.from_frame(events, PAPER_FACTORS)
        sampled_ms = np.append(times_ms, self.daylight["ms"].to_numpy(np.int64))
        order = np.argsort(sampled_ms, kind="stable")
        lux = np.append(contexts.lux, self.daylight["lux"].to_numpy(float))[order]
        visits = Visits(
            entry_h=times_ms[entries] / HOUR_MS,
            exit_h=times_ms[exits] / HOUR_MS,
            until_h=np.minimum(until_ms, trusted_until_ms[is_whole]) / HOUR_MS,
            exit_situation=contexts.situation[exits],
            absence_h=np.where(is_open, np.inf, (next_entry_ms - times_ms[exits]) / HOUR_MS),
            daylight=(sampled_ms[order] / HOUR_MS, lux),
            conditions={OUTDOOR.name: contexts.codes(OUTDOOR)[np.c_[entries, exits].ravel()]},
        )
        lamp = self.light.starts_ms / HOUR_MS, self.light.states == states.ON
        return OfficeRecord(events, visits, entries, *lamp, stated_timer_min)

    def _trusted_until_ms(self, times_ms: Times) -> Times:
        """After each time, when the lamp next becomes unknown or a check next fails."""
        unknown_ms = self.light.starts_ms[self.light.states == states.UNKNOWN]
        failed_ms = [since for since, _ in self.held_back_ms]
        ends_ms = np.sort(np.array([*unknown_ms, *failed_ms, np.iinfo(np.int64).max], np.int64))
        return ends_ms[np.searchsorted(ends_ms, times_ms)]
