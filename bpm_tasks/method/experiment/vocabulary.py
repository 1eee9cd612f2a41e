"""The words of an experiment file (the paper's Tables 2 to 4)."""

from typing import NamedTuple

from bpm_tasks.method.factors import LIGHT_BEFORE, Factors

WORK_AREA_LUX = {"dark": 200.0, "normal": 500.0, "bright": 700.0}
MOST_LUX = 200_000


def file_columns(factors: Factors) -> list[str]:
    """The lamp's previous state is no column: it is the `light_on` of the row before."""
    written = (factor.name for factor in factors.without(LIGHT_BEFORE))
    return ["participant", "sequence", "event", *written, "light_on"]


class Event(NamedTuple):
    """The context that an event sets, and the events that it may follow ("" is none)."""

    occupied: bool
    leaves: tuple[str, ...]
    follows: tuple[str, ...]


EVENTS = {
    "initial": Event(False, ("none",), ("",)),
    "arrival": Event(True, ("none",), ("", "initial")),
    "leave": Event(False, ("short", "long"), ("arrival", "return")),
    "return": Event(True, ("none",), ("leave",)),
    "departure": Event(False, ("none",), ("arrival", "return")),
}
