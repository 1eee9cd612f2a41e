"""The lines of `lab.toml` for a surveyed table. Its names are the only clue to what a sensor is."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bpm_tasks.exports.columns import lux_per_unit
from bpm_tasks.exports.words import fold, has_word
from bpm_tasks.sensors.tables.survey import Sensor, Survey

_PRESENCE = re.compile(r"motion|occup|presence|people|\bpir\b|\bocc\b")
_LAMP = re.compile(r"lamp|dimmer|luminaire|lighting")
_CIRCUIT = re.compile(r"power|watt|switch|\bk? ?w\b")
_LIGHT = re.compile(r"light|\bilum")
# What is named after a sensor or a lamp, and is not its reading.
_BESIDE = re.compile(
    r"^(?:automation|script|scene|update|button|number|select) "
    r"|\b(?:battery|temp(?:erature)?|set ?point|sched(?:ule)?|enabled|sensitivity|timeout|delay)\b"
)
_OUTDOORS = re.compile(r"outdoor|outside|exterior|roof", re.IGNORECASE)
_OTHERS_SHOWN = 30


def quantity_of(sensor: Sensor, file_name: str = "") -> str | None:
    is_nameless = sensor.column.isdecimal() or re.match(r"value\b", fold(sensor.column))
    name = file_name if is_nameless and sensor.name == sensor.column else sensor.name
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", f"{name} {sensor.column}"))
    is_state = sensor.words > 0 or sensor.highest <= 1
    if not sensor.readings or _BESIDE.search(words):
        return None
    if not sensor.words and (lux_per_unit(words) or has_word("intensity", words)):
        return "illuminance"
    if _PRESENCE.search(words) or has_word("occupancy", words):
        return "occupancy"
    if _LAMP.search(words):
        return "light_state"
    if _LIGHT.search(words) or has_word("light", words):
        return "light_state" if is_state or _CIRCUIT.search(words) else "illuminance"
    return None


def lines_to_paste(found: Survey, file: Path, timezone: str | None) -> Iterator[str]:
    """One office, and a table for each useful column that cannot share one."""
    guessed = [
        (each, quantity) for each in found.sensors if (quantity := quantity_of(each, file.stem))
    ]
    stem = re.sub(r"[^a-z0-9]+", "-", re.sub(r"[-_ (\d)]*$", "", fold(file.stem))).strip("-")
    columns = dict.fromkeys(each.column for each, _ in guessed or [(found.sensors[0], "")])
    tables = dict.fromkeys(columns, stem[:50] or "table")
    times = {each.column: tuple(each.time) for each in found.sensors}
    if len(set(times.values())) > 1 or (found.sensor and len(columns) > 1):
        tables = {column: f"{name}-{at}" for at, (column, name) in enumerate(tables.items(), 1)}
    for name, column in {name: column for column, name in tables.items()}.items():
        yield f"[tables.{name}]"
        yield f"files = {_toml(_pattern(file.name))}"
        yield f"time = {_toml(*times[column])}"
        if found.sensor:
            yield from (f"sensor = {_toml(*found.sensor)}", f"value = {_toml(column)}")
        if not found.states_zone:
            unstated = '# timezone = "UTC"  # If its clock is not the lab\'s.'
            yield f"timezone = {_toml(timezone)}" if timezone else unstated
        yield ""
    yield from ("[offices.my-office]", "loggers = [  # Guessed from the names. List one room's.")
    chosen = _of_one_room(guessed)
    others = [pair for pair in guessed if pair not in chosen][:_OTHERS_SHOWN]
    for sensor, quantity in chosen + (others if guessed else [(found.sensors[0], "illuminance")]):
        keys = f'table = "{tables[sensor.column]}", sensor = {_toml(sensor.name)}'
        mark = "" if (sensor, quantity) in chosen else "# "
        yield f'  {mark}{{ {keys}, quantity = "{quantity}", place = "desk" }},'
    yield "]"


def _of_one_room(guessed: list[tuple[Sensor, str]]) -> list[tuple[Sensor, str]]:
    """One sensor of each quantity, whose names have most in common."""
    chosen: list[tuple[Sensor, str]] = []
    for quantity in ("illuminance", "occupancy", "light_state"):
        words = {word for sensor, _ in chosen for word in _words(sensor)}
        numbers = set(filter(str.isdecimal, words))
        fitting = [
            pair
            for pair in guessed
            if pair[1] == quantity
            and not _OUTDOORS.search(pair[0].name)
            and (not numbers or set(filter(str.isdecimal, _words(pair[0]))) <= numbers)
        ]
        if fitting:
            chosen.append(max(fitting, key=lambda pair: len(words & _words(pair[0]))))
    return chosen


def _words(sensor: Sensor) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", sensor.name.lower()))


def _pattern(name: str) -> str:
    """With a date or a download's number left open, so that the next file fits too."""
    literal = re.sub(r"[*?[]", r"[\g<0>]", name)
    date = r"(?<!\d)20\d\d[-_]?[01]\d[-_\dT]*"
    pattern = re.sub(rf"(?:{date}| ?\(\d+\))?(\.\w+)$", r"*\1", literal)
    # `room1*.csv` would take the readings of `room12.csv` for this room's.
    return re.sub(r"(?<=\d)\*\.(\w+)$", r"[!0-9]*\1", pattern)


def _toml(*texts: str) -> str:
    return json.dumps(texts[0] if len(texts) == 1 else texts, ensure_ascii=False)
