"""The sections of `lab.toml` that say where readings come from: loggers, and sensor tables."""

import fnmatch
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from bpm_tasks._util.times import DateOrder
from bpm_tasks.lab.section import AnyCase, Moment, Names, Section, Timezone

SENSOR_JOINER = "/"  # Between the cells, where several columns say which sensor a row is of.


def _joined(value: Any) -> Any:
    return SENSOR_JOINER.join(map(str, value)) if isinstance(value, list) else value


def fits(path: str, pattern: str) -> bool:
    """Whether the pattern matches the file's name, or its path below the source."""
    candidates = path.rpartition("/")[2], path
    return any(fnmatch.fnmatchcase(each.lower(), pattern.lower()) for each in candidates)


def surest_part(pattern: str) -> str:
    """The longest text, in lower case, that every path which `fits` the pattern has in it."""
    return max(re.split(r"[*?]|\[.*", pattern.lower(), flags=re.DOTALL), key=len)


class SensorTable(Section):
    """Files that are not HOBO exports. A column is named by its heading, or numbered from 1."""

    files: str
    time: Annotated[Names, Field(min_length=1, max_length=3)]
    sensor: Names = ()
    value: str | None = None
    timezone: Timezone | None = None
    date_order: Annotated[DateOrder | None, AnyCase] = None
    on: Names = ()
    off: Names = ()
    silent_after_min: float | None = Field(default=None, ge=5)

    @model_validator(mode="after")
    def _long_or_wide(self) -> Self:
        if bool(self.sensor) != bool(self.value):
            raise ValueError("a long table needs both `sensor` and `value`, and a wide one neither")
        return self


class Logger(Section):
    """One HOBO logger, or one sensor of a table, at one place, for a time."""

    serial: str | None = None
    files: str | None = None
    table: str | None = None
    sensor: Annotated[str | None, BeforeValidator(_joined)] = None
    quantity: Annotated[Literal["illuminance", "occupancy", "light_state"] | None, AnyCase] = None
    unit: Annotated[Literal["lux", "fc"] | None, AnyCase] = None
    on_above: float | None = None
    saturates_lux: float | None = Field(default=None, gt=0)
    place: Annotated[Literal["door", "desk", "window"], AnyCase]
    since: Moment | None = Field(default=None, alias="from")
    until: Moment | None = None
    date_order: Annotated[DateOrder | None, AnyCase] = None
    clock_ahead_s: float = Field(default=0, ge=-86_400, le=86_400)
    clock_drift_s_per_day: float = Field(default=0, ge=-600, le=600)
    clock_set: Moment | None = None
    occupancy_timeout_s: float | None = Field(default=None, ge=0, le=3600)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        of_tables = self.sensor, self.quantity, self.unit, self.on_above, self.saturates_lux
        if self.table or any(key is not None for key in of_tables):
            if self.serial or self.files or not (self.table and self.sensor and self.quantity):
                raise ValueError(
                    "a table's sensor needs `table`, `sensor` and `quantity`, "
                    "in place of `serial` or `files`"
                )
        elif not self.serial and not self.files:
            raise ValueError("a logger needs `serial`, `files` or `table`")
        if self.on_above is not None and self.quantity == "illuminance":
            raise ValueError("`on_above` turns numbers into a state, so it is not for illuminance")
        if self.clock_drift_s_per_day and self.clock_set is None:
            raise ValueError("`clock_drift_s_per_day` needs `clock_set`, when the drift began")
        return self

    @property
    def key(self) -> str:
        """What the warehouse calls this logger."""
        if self.table:
            threshold = "" if self.on_above is None else f">{self.on_above:g}"
            return f"{self.table}:{self.sensor}{threshold}"
        return self.serial or str(self.files)
