"""When the simulated occupant is in, and how much of that each motion sensor notices."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Times
from bpm_tasks._util.times import SECOND_MS

MINUTE_S, HOUR_S = 60, 3600
SHORTEST_STAY_S = 15 * MINUTE_S
FRIDAY = 4


class Stay(NamedTuple):
    """From an entry to an exit, in epoch seconds, with the kind of leave that follows."""

    entry_s: int
    exit_s: int
    leave: str  # none after the day's last stay


@dataclass(frozen=True, eq=False)
class Toggles:
    """A signal that starts off and flips at each of the sorted times."""

    times_ms: Times

    @classmethod
    def from_seconds(cls, times_s: list[int]) -> Toggles:
        return cls(np.sort(np.array(times_s, dtype=np.int64)) * SECOND_MS)

    def at(self, times_ms: Times) -> Flags:
        return np.asarray(np.searchsorted(self.times_ms, times_ms, side="right") % 2 == 1)


class Motion(NamedTuple):
    """The truth, and each sensor's part of it. Together the sensors miss nothing."""

    presence: Toggles
    door: Toggles
    desk: Toggles


def simulate_stays(midnights: list[datetime], rng: np.random.Generator) -> list[Stay]:
    """Most weekdays, and the odd weekend day."""
    stays: list[Stay] = []
    for midnight in midnights:
        if rng.random() < (0.96 if midnight.weekday() <= FRIDAY else 0.1):
            stays += _day_of_stays(int(midnight.timestamp()), rng)
    return stays


def simulate_motion(stays: list[Stay], rng: np.random.Generator) -> Motion:
    presence: list[int] = []
    door: list[int] = []
    desk: list[int] = []
    for stay in stays:
        for entry_s, exit_s in _split_by_errand(stay, rng):
            presence += [entry_s, exit_s]
            third_s = (exit_s - entry_s) // 3
            # The door loses sight of someone who sits still, and the desk of someone at the door.
            door_blind_s = entry_s + rng.integers(20, third_s), exit_s - rng.integers(20, third_s)
            door += [entry_s, *map(int, door_blind_s), exit_s]
            desk += [entry_s + int(rng.integers(2, 15)), exit_s - int(rng.integers(2, 15))]
    return Motion(*map(Toggles.from_seconds, (presence, door, desk)))


def _day_of_stays(midnight_s: int, rng: np.random.Generator) -> Iterator[Stay]:
    entry_s = midnight_s + int(np.clip(rng.normal(8.1, 0.8), 6.25, 11) * HOUR_S)
    departure_s = midnight_s + int(np.clip(rng.normal(17.7, 1.1), 14, 21) * HOUR_S)
    while True:
        exit_s = entry_s + SHORTEST_STAY_S + int(rng.exponential(65 * MINUTE_S))
        leave = "long" if rng.random() < 0.25 else "short"
        least_min, most_min = (61, 170) if leave == "long" else (6, 50)
        return_s = exit_s + int(rng.integers(least_min * MINUTE_S, most_min * MINUTE_S))
        if return_s + SHORTEST_STAY_S > departure_s:
            yield Stay(entry_s, departure_s, "none")
            return
        yield Stay(entry_s, exit_s, leave)
        entry_s = return_s


def _split_by_errand(stay: Stay, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Half of all stays hold a vacancy too brief to be a leave."""
    if rng.random() < 0.5:
        return [(stay.entry_s, stay.exit_s)]
    out_s = int(rng.integers(stay.entry_s + 2 * MINUTE_S, stay.exit_s - 7 * MINUTE_S))
    back_s = out_s + int(rng.integers(10, 5 * MINUTE_S))
    return [(stay.entry_s, out_s), (back_s, stay.exit_s)]
