"""Tells what kind of daylight file the user named, and reads it once."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import WORKBOOK_SIGNATURES
from bpm_tasks._util.text import decode
from bpm_tasks.design.daylight import matrices, radiance
from bpm_tasks.design.daylight.cells import split_text, split_workbook
from bpm_tasks.design.daylight.honeybee import SunUpHours, check_is_whole_daylight, sun_up_hours_for
from bpm_tasks.design.daylight.sensors import SENSOR_SETTING, Sensors, doubts_about
from bpm_tasks.design.daylight.table import read_lux_table
from bpm_tasks.design.daylight.weather import Sky, is_epw, read_sky

_FACTOR_SETTING = "`daylight_factor=` (in a study, `daylight_factor`)"


class Daylight(NamedTuple):
    hourly_lux: Floats
    origin: dict[str, Any]


def read_daylight(
    file: Path, factor: str | None = None, sensor: str | Sequence[str] | None = None
) -> Daylight:
    """Lux in each hour of the year. Of several sensors, the dimmest counts in each hour."""
    choices = [sensor] if isinstance(sensor, str) else list(sensor or ())
    with naming(file):
        sensors, origin = read_sensors(file, factor, choices)
        hourly_lux = sensors.dimmest(sensors.pick(choices))
    if factor is None:
        origin["sensor"] = sensor if sensor is None or isinstance(sensor, str) else choices
    if notes := [*sensors.notes, *doubts_about(hourly_lux)]:
        origin["notes"] = notes
    return Daylight(hourly_lux, origin)


@contextmanager
def naming(file: Path) -> Iterator[None]:
    """Puts the file's name before any message."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{file}: {error}") from None
    except MemoryError:
        raise UserError(
            f"{file}: There is not enough memory to read it. Save just the sensors that you need."
        ) from None


def read_sensors(
    file: Path, factor: str | None, choices: Sequence[str]
) -> tuple[Sensors, dict[str, Any]]:
    """The file's sensors, and where they came from. A weather file gives one."""
    percent = None if factor is None else _percent(factor)
    check_is_whole_daylight(file)
    with file.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    origin: dict[str, Any] = {"file": file.name, "sha256": sha256}
    content = _parse(file.resolve(), sha256, sun_up_hours_for(file), percent is not None)
    if isinstance(content, Sensors):
        return content, origin
    if percent is None:
        raise UserError(f"A weather file needs the room's {_FACTOR_SETTING}, such as 2%.")
    if choices:
        raise UserError(f"A weather file has no sensors. Leave out {SENSOR_SETTING}.")
    origin |= {"daylight_factor_percent": percent, "hours_from_radiation": content.estimated_hours}
    indoor_lux = content.diffuse_lux * percent / 100
    kind = f"EPW weather, at a daylight factor of {percent:g}%"
    return Sensors(kind, [()], lambda _: indoor_lux, content.notes), origin


# A study's zones pick their sensors from the same few large files.
@lru_cache(maxsize=8)
def _parse(file: Path, sha256: str, sun_up: SunUpHours | None, has_factor: bool) -> Sensors | Sky:
    """`sha256` is here so that a file that has changed is read again."""
    content = file.read_bytes()
    is_binary = content.startswith((matrices.NUMPY_START, radiance.START, *WORKBOOK_SIGNATURES))
    text = "" if is_binary else decode(content)
    if text is None or "\0" in text:
        raise UserError(
            "This is no table, NumPy array or Radiance matrix with its header. "
            "Save it as one of those."
        )
    if is_epw(text):
        return read_sky(split_text(text))
    if has_factor or file.suffix.lower() == ".epw":
        raise UserError(
            "This cannot be read as an EPW weather file, which has a LOCATION line at its top. "
            f"For work-area lux values, leave out {_FACTOR_SETTING}."
        )
    if text.startswith(radiance.START.decode()):
        content = text.encode()  # PowerShell saves a program's output as UTF-16.
    if content.startswith(radiance.START):
        return matrices.matrix_sensors("Radiance matrix", radiance.read_matrix(content), sun_up)
    if content.startswith(matrices.NUMPY_START):
        return matrices.matrix_sensors("NumPy array", matrices.read_array(content), sun_up)
    radiance.check_is_lux_table(text)
    return read_lux_table(split_workbook(content) if is_binary else split_text(text), sun_up)


def _percent(written: str) -> float:
    """The sign is required: a bare 0.5 could be 0.5% or 50%."""
    match = re.fullmatch(r"\s*(\d*[.,]?\d+)\s*%\s*", written)
    percent = float(match[1].replace(",", ".")) if match else -1
    if not 0 <= percent <= 100:
        raise UserError(
            f"The daylight factor is {written!r}. Write a percentage from 0 to 100 "
            "with its sign, such as 2%."
        )
    return percent
