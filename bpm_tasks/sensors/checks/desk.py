"""What the checks know of one desk's illuminance: its steps, and its hours in summary."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Floats, Times
from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events.steps import Steps


@dataclass(frozen=True, eq=False)
class Desk:
    steps: Steps
    hours_ms: Times
    lowest_lux: Floats
    highest_lux: Floats
    readings: Floats

    @classmethod
    def read(cls, transaction: Transaction, office: str, logger: str) -> Self:
        def columns(query: str) -> Floats:
            rows = transaction.rows(query, office=office, logger=logger)
            return np.array([tuple(row) for row in rows], float).reshape(-1, 4).T

        after_ms, by_ms, lux, lower_lux = columns("checks.desk_steps")
        hours_ms, *summary = columns("checks.desk_hours")
        steps = Steps(after_ms.astype(np.int64), by_ms.astype(np.int64), lux, lower_lux)
        return cls(steps, hours_ms.astype(np.int64), *summary)

    def without(self, since_ms: int, until_ms: int) -> Self:
        steps = self.steps.where((self.steps.by_ms < since_ms) | (self.steps.by_ms > until_ms))
        kept = (self.hours_ms + HOUR_MS <= since_ms) | (self.hours_ms >= until_ms)
        hours = self.hours_ms, self.lowest_lux, self.highest_lux, self.readings
        return type(self)(steps, *(column[kept] for column in hours))  # type: ignore[arg-type]
