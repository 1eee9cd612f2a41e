"""The design's daylight on the work area, from the file that the user names."""

import hashlib
import re
from pathlib import Path
from typing import Any, NamedTuple

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.hourly import read_hourly_lux
from bpm_tasks.design.weather import read_sky


class Daylight(NamedTuple):
    hourly_lux: Floats
    origin: dict[str, Any]


def read_daylight(file: Path, factor: str | None = None, sensor: str | None = None) -> Daylight:
    percent = None if factor is None else _percent(factor)
    content = file.read_bytes()
    origin: dict[str, Any] = {"file": file.name, "sha256": hashlib.sha256(content).hexdigest()}
    try:
        if percent is None:
            if file.suffix.lower() == ".epw" or content.startswith(b"LOCATION,"):
                raise UserError("A weather file needs the room's --daylight-factor, such as 2%.")
            return Daylight(read_hourly_lux(content, sensor), origin | {"sensor": sensor})
        if sensor is not None:
            raise UserError("--sensor is for lux values, and --daylight-factor for weather files.")
        sky = read_sky(content)
    except UserError as error:
        raise UserError(f"{file}: {error}") from None
    origin |= {"daylight_factor_percent": percent, "hours_from_radiation": sky.estimated_hours}
    return Daylight(sky.diffuse_lux * percent / 100, origin)


def _percent(written: str) -> float:
    """The sign is required: a bare 0.5 could be 0.5% or 50%."""
    match = re.fullmatch(r"\s*(\d*[.,]?\d+)\s*%\s*", written)
    percent = float(match[1].replace(",", ".")) if match else 0
    if not 0 < percent <= 100:
        raise UserError(
            f"--daylight-factor is {written!r}. Write a percentage above 0 and up to 100 "
            "with its sign, such as 2%."
        )
    return percent
