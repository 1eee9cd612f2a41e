"""Which columns hold light or occupancy, in what unit, from which logger."""

import re
from collections import Counter
from dataclasses import dataclass

from bpm_tasks.exports.errors import ExportError
from bpm_tasks.exports.model import Quantity
from bpm_tasks.exports.words import fold, has_word, is_word

LUX_PER_FOOT_CANDLE = 10.7639  # a foot-candle is one lum/ft²

_LUX_PER_UNIT = {
    r"lux|lx|ルクス|lum(?:ens?)?(?:/| per | )(?:m2|sq ?m)": 1.0,
    r"klux|klx": 1000.0,
    r"(?:lum(?:ens?)?|lm)(?: ?/ ?| per | )(?:sq ?)?(?:ft|pi|pe(?!r))\w*": (LUX_PER_FOOT_CANDLE),
    r"foot[- ]?candles?|ft-?cd?|fc": LUX_PER_FOOT_CANDLE,
}
_SERIAL = re.compile(r"(?:lgr s/n|s/n|serial number)\W*(\d+)|(\d{5,}):\d{5,}|#(\d{5,})")
_SERIAL_AND_LABEL = re.compile(r"(?:lgr s/n|sen s/n|s/n|lbl:|#\d{5}).*")
_CHANNEL_NUMBER = re.compile(r"^ch ?: ?\d+ ?- ?")
_STATE_UNIT = re.compile(r"|0/1|on/off|off/on|state")
_RUNTIME_UNIT = re.compile(r"%|\b(?:s|secs?|seconds|min|minutes|h|hours)\b")


@dataclass(frozen=True)
class Column:
    """A column of readings. `lux_per_unit` is 0 for a state."""

    index: int
    heading: str
    quantity: Quantity
    serial: str | None
    lux_per_unit: float


def serial_of(heading: str) -> str | None:
    match = _SERIAL.search(_untidied(heading))
    return next(filter(None, match.groups())) if match else None


def is_event(heading: str) -> bool:
    """Whether the column only marks events, such as `Host Connected`."""
    name, unit = _name_and_unit(heading)
    return not unit and has_word("event", name)


def has_channel(headings: list[str]) -> bool:
    return any(map(_measure, headings))


def find_columns(headings: list[str], file_serial: str | None) -> list[Column]:
    """The useful columns, at most one for each logger and quantity."""
    columns = [
        Column(index, heading.strip(), measure[0], serial_of(heading) or file_serial, measure[1])
        for index, heading in enumerate(headings)
        if (measure := _measure(heading))
    ]
    if any(map(serial_of, headings)):
        # Beside columns that name their logger, one that does not is the user's own.
        columns = [column for column in columns if serial_of(column.heading)] or columns
    if not columns:
        raise _why_none(headings)
    (_, quantity), count = Counter((c.serial, c.quantity) for c in columns).most_common(1)[0]
    if count > 1:
        raise ExportError(
            "duplicate_channel",
            f"{count} columns hold {quantity} and no serial number tells them apart. "
            "Export each logger to a file of its own, or delete the columns that were added.",
        )
    return columns


def _untidied(heading: str) -> str:
    """R and pandas users' tools put a dot or an underscore in place of each space or mark."""
    text = re.sub(r"[._]{2,}", ", ", fold(heading))
    return re.sub(r"\bs n\b", "s/n", re.sub(r"_|(?<=\w)\.(?=\w|$)", " ", text))


def _name_and_unit(heading: str) -> tuple[str, str]:
    text = _CHANNEL_NUMBER.sub("", _SERIAL_AND_LABEL.sub("", _untidied(heading)))
    name, *rest = re.split(r"[,(\[]", text, maxsplit=1)
    return name.strip(' "'), "".join(rest).strip(' ,()[]"')


def lux_per_unit(text: str) -> float | None:
    """Of the unit of illuminance that the text names, if any."""
    for pattern, lux in _LUX_PER_UNIT.items():
        if re.search(f"(?<![a-z])(?:{pattern})(?![a-z])", fold(text)):
            return lux
    return None


def _measure(heading: str) -> tuple[Quantity, float] | None:
    name, unit = _name_and_unit(heading)
    if has_word("derived", name) or has_word("derived", unit.split(",")[0]):
        return None
    if lux := lux_per_unit(unit or name):
        return "illuminance", lux
    if _STATE_UNIT.fullmatch(unit):
        if is_word("occupancy", name):
            return "occupancy", 0
        if is_word("light", name):
            return "light_state", 0
    return None


def _why_none(headings: list[str]) -> ExportError:
    for heading in headings:
        name, unit = _name_and_unit(heading)
        is_state = has_word("light", name) or has_word("occupancy", name)
        if is_state and (has_word("runtime", f"{name} {unit}") or _RUNTIME_UNIT.search(unit)):
            return ExportError(
                "runtime_mode",
                f"{heading!r} was logged in runtime mode, which does not say when the state "
                "changed. Launch the logger with its channels set to State.",
            )
        if is_word("intensity", name) or is_word("light", name):
            return ExportError(
                "unknown_unit",
                f"{heading!r} names no unit of illuminance. Export it in lux or lum/ft², "
                "or put the unit in its heading, as in 'Intensity, Lux'.",
            )
    names = dict.fromkeys(_name_and_unit(heading)[0][:30] for heading in headings[:12])
    return ExportError(
        "no_useful_channel",
        "The file has no illuminance, occupancy or light-state channel, only: "
        f"{', '.join(filter(None, names))}. Check that it is from the right logger "
        "and that the series was selected for export.",
    )
