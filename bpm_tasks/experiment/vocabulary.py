"""The words of an experiment file (the paper's Tables 2 to 4)."""

from typing import NamedTuple

COLUMNS = (
    "participant",
    "sequence",
    "event",
    "occupied",
    "leave",
    "outdoor",
    "work_area",
    "light_on",
)
WORK_AREA_LUX = {"dark": 200.0, "normal": 500.0, "bright": 700.0}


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
