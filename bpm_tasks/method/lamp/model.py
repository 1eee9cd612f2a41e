"""One model of all four ways in which a lamp changes: at entries, at exits, in stays, in absences.

It is a prior (an updated BPM, or the existing BPM) and a few shifts of that prior's log odds.
Each registered model carries a copy of this file.
"""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from ..._util.arrays import Codes, Flags, Floats
from ..contexts import Contexts
from ..factors import DEPARTURE, ENTRY, LIGHT_BEFORE, LONG_LEAVE, SHORT_LEAVE, SITUATIONS, Factors
from ..lightswitch import DARKNESS_LUX, HUNTS_SLOPE, switched_on_in_stay
from ..predictor import file_header, stored_factors
from ..table import ChanceTable, expit, logit

# Beyond the four situations, a step of the chain can be five minutes of a stay, of a leave, or of
# the night after a departure.
STAY, ON_LEAVE, NIGHT = range(len(SITUATIONS), len(SITUATIONS) + 3)
ABSENCES = ON_LEAVE, NIGHT
STEP_H = 5 / 60
_CERTAIN = 30.0  # Log odds.


class Shift(NamedTuple):
    """What we believe of a shift before seeing the office, and its value if it is never fitted."""

    deviation: float
    mean: float = 0.0
    uncalibrated: float = 0.0


# Each raises the log odds that the lamp is lit afterwards. Those "by daylight" are slopes.
SHIFTS = {
    "entry_unlit": Shift(1.5),
    "entry_unlit_by_daylight": Shift(0.7),
    # Some switch on now and then out of habit, so the curve may fall more slowly than Hunt's.
    "entry_unlit_in_sun": Shift(0.7, mean=1),
    "entry_lit": Shift(1.5),
    "entry_lit_by_daylight": Shift(0.7),
    "exit_lit": Shift(0.7),
    "exit_lit_by_daylight": Shift(0.15),
    "short_leave_lit": Shift(0.7),
    "long_leave_lit": Shift(0.7),
    "departure_lit": Shift(1.1),
    "exit_unlit": Shift(1.5, mean=-3),  # Hardly anyone switches on in order to leave.
    "stay_unlit": Shift(1.5),
    "stay_unlit_by_daylight": Shift(1.0),
    # The published chance has a floor. Raised to fit a dim office, it would light a sunlit one.
    "stay_unlit_in_sun": Shift(0.7, mean=HUNTS_SLOPE),
    "stay_unlit_in_darkness": Shift(3.0, mean=4, uncalibrated=_CERTAIN),
    # The published model never switches off between events. A calibrated one starts from seldom:
    # once in 150 hours of a stay, and once in 400 hours of an absence.
    "stay_lit": Shift(2.0, mean=7.5, uncalibrated=_CERTAIN),
    "stay_lit_by_daylight": Shift(1.0),
    "absence_lit": Shift(2.0, mean=8.5, uncalibrated=_CERTAIN),
    "night_lit": Shift(2.5, mean=-1),  # Cleaners and sweeps come after hours.
}
UNCALIBRATED_SHIFTS = np.array([shift.uncalibrated for shift in SHIFTS.values()])
EXIT_SHIFTS = {
    SHORT_LEAVE: "short_leave_lit",
    LONG_LEAVE: "long_leave_lit",
    DEPARTURE: "departure_lit",
}


class Prior(Protocol):
    @property
    def factors(self) -> Factors: ...
    def chance(self, levels: tuple[int, ...], lux: Floats) -> Floats: ...


def shift_terms(kind: int, was_lit: bool, lux: Floats) -> Mapping[str, float | Floats | Flags]:
    """What each shift is multiplied by, at steps of one kind. The others do not apply."""
    daylight = np.clip(np.log((1 + lux) / 300), -2.5, 2.5)
    if kind in (ENTRY, STAY):
        name = f"{'entry' if kind == ENTRY else 'stay'}_{'lit' if was_lit else 'unlit'}"
        terms: dict[str, float | Floats | Flags] = {name: 1, f"{name}_by_daylight": daylight}
        if not was_lit:
            terms[f"{name}_in_sun"] = np.log(np.maximum(lux / 700, 1))
        if name == "stay_unlit":
            terms["stay_unlit_in_darkness"] = lux < DARKNESS_LUX
        return terms
    if kind in ABSENCES:
        return {"absence_lit": 1, "night_lit": kind == NIGHT} if was_lit else {}
    if was_lit:
        return {"exit_lit": 1, EXIT_SHIFTS[kind]: 1, "exit_lit_by_daylight": daylight}
    return {"exit_unlit": 1}


def term_matrix(kinds: Codes, was_lit: Flags, lux: Floats) -> Floats:
    """`shift_terms` for any steps, with a column for each of the `SHIFTS`."""
    matrix = np.zeros((len(kinds), len(SHIFTS)))
    cells = 2 * kinds + was_lit
    for cell in np.unique(cells).tolist():
        rows = cells == cell
        for name, term in shift_terms(cell // 2, bool(cell % 2), lux[rows]).items():
            matrix[rows, list(SHIFTS).index(name)] = term
    return matrix


def total_shift(shifts: Floats, kind: int, was_lit: bool, lux: Floats) -> Floats:
    """The change in log odds at each lux. With rows of `shifts`, it has a row for each."""
    total = np.zeros((*shifts.shape[:-1], len(lux)))
    for name, term in shift_terms(kind, was_lit, lux).items():
        total += shifts[..., list(SHIFTS).index(name), None] * term
    return total


def log_odds_between_events(kind: int, was_lit: bool, lux: Floats) -> Floats:
    """Of a lit lamp after five minutes of a stay or an absence, before any shift."""
    if was_lit:
        return np.zeros(len(lux))
    return logit(switched_on_in_stay(lux)) if kind == STAY else np.full(len(lux), -_CERTAIN)


@dataclass(frozen=True, eq=False)
class LampModel:
    prior: Prior
    shifts: Floats  # In the order of `SHIFTS`.
    covariance: Floats  # How unsure the shifts are.

    @property
    def factors(self) -> Factors:
        return self.prior.factors

    @property
    def is_calibrated(self) -> bool:
        return not np.array_equal(self.shifts, UNCALIBRATED_SHIFTS)

    def predict(self, contexts: pd.DataFrame) -> Floats:
        """The chance that the light is on after an entry or an exit."""
        return Contexts.from_frame(contexts, self.factors).evaluate(self.chance)

    def chance(self, levels: tuple[int, ...], lux: Floats) -> Floats:
        was_lit = bool(levels[self.factors.axis(LIGHT_BEFORE)])
        shift = total_shift(self.shifts, levels[0], was_lit, lux)
        return expit(logit(self.prior.chance(levels, lux)) + shift)

    def to_bytes(self) -> bytes:
        """A calibrated BPM as an npz archive."""
        assert isinstance(self.prior, ChanceTable)
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            allow_pickle=False,
            levels_lux=self.prior.levels_lux,
            chances=self.prior.chances,
            shift_names=list(SHIFTS),
            shifts=self.shifts,
            covariance=self.covariance,
            **file_header(self.factors),
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            prior = ChanceTable(stored_factors(saved), saved["levels_lux"], saved["chances"])
            # By name, so that a later release can add a shift.
            place = (np.array(list(SHIFTS))[:, None] == saved["shift_names"]).astype(float)
            return cls(prior, place @ saved["shifts"], place @ saved["covariance"] @ place.T)
