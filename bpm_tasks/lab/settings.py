"""`lab.toml`, checked."""

import difflib
import fnmatch
import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.text import decode
from bpm_tasks._util.times import DateOrder
from bpm_tasks.method.settings import MethodSettings

BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
END = datetime(9000, 1, 1, tzinfo=UTC)
SENSOR_JOINER = "/"  # Between the cells, where several columns say which sensor a row is of.


def known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name like America/Chicago") from None
    return name


def _typed_date(value: Any) -> Any:
    """A date in quotes means the same as one without."""
    if isinstance(value, str):
        return date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _joined(value: Any) -> Any:
    return SENSOR_JOINER.join(map(str, value)) if isinstance(value, list) else value


def _fits(path: str, pattern: str) -> bool:
    """Whether the pattern matches the file's name, or its path below the source."""
    candidates = PurePosixPath(path).name, path
    return any(fnmatch.fnmatchcase(each.lower(), pattern.lower()) for each in candidates)


def _without_password(source: str) -> str:
    if re.search(r"://[^/]*:[^/]*@", source):
        raise ValueError("take the password out of the URL; docs/operation.md says where it goes")
    return source


Source = Annotated[str, AfterValidator(_without_password)]
AnyCase = BeforeValidator(_lower)
Moment = Annotated[datetime | date, BeforeValidator(_typed_date)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
PlainName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,62}$")]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
    )


class SensorTable(Section):
    """Files that are not HOBO exports. A column is named by its heading, or numbered from 1."""

    files: str
    time: Annotated[Names, Field(min_length=1, max_length=3)]
    sensor: Names = ()
    value: str | None = None
    timezone: Annotated[str, AfterValidator(known_timezone)] | None = None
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

    def claims(self, path: str) -> bool:
        return self.files is not None and _fits(path, self.files)


class Office(Section):
    experiment: str | None = None
    loggers: tuple[Logger, ...] = ()
    outdoor_dark_lux: float = Field(default=1000, gt=0)
    outdoor_bright_lux: float = Field(default=5000, gt=0)
    off_after_min: Annotated[float, Field(gt=0, le=720, strict=True)] | Literal[False] | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.outdoor_dark_lux >= self.outdoor_bright_lux:
            raise ValueError("`outdoor_dark_lux` must be below `outdoor_bright_lux`")
        return self


class PromotionSettings(Section):
    min_events: int = Field(default=30, ge=1)
    min_days: int = Field(default=5, ge=2)
    recent_days: int = Field(default=250, ge=2)
    confidence: float = Field(default=0.99, ge=0.5, lt=1)
    min_gain: float = Field(default=0.002, ge=0)


class AirflowSettings(Section):
    ingest_every_s: int = Field(default=300, ge=5)
    keep_runs_days: int = Field(default=30, ge=1)
    trainings_at_once: int = Field(default=1, ge=1)
    alert_emails: Names = ()


@dataclass(frozen=True)
class Placement:
    """A logger's stay in an office, from `since` up to but not including `until`."""

    office: str
    logger: Logger
    since: datetime
    until: datetime


class LabSettings(Section):
    timezone: Annotated[str, AfterValidator(known_timezone)]
    sources: Annotated[tuple[Source, ...], BeforeValidator(_listed)] = ("inbox",)
    connections: dict[str, str] = {}
    date_order: Annotated[DateOrder | None, AnyCase] = None
    quiet_after_days: float = Field(default=7, gt=0, le=36_500)
    tables: dict[PlainName, SensorTable] = {}
    offices: dict[PlainName, Office] = {}
    method: MethodSettings = MethodSettings()
    promotion: PromotionSettings = PromotionSettings()
    airflow: AirflowSettings = AirflowSettings()

    @model_validator(mode="after")
    def _loggers_are_in_one_place_at_a_time(self) -> Self:
        stays = defaultdict(list)
        for stay in self.placements():
            if stay.since >= stay.until:
                raise ValueError(f"logger {stay.logger.key}: `from` must come before `until`")
            stays[stay.logger.key].append(stay)
        for key, listed in stays.items():
            for first, second in itertools.pairwise(sorted(listed, key=lambda stay: stay.since)):
                if second.since < first.until:
                    raise ValueError(
                        f"logger {key} is listed in {first.office} and in {second.office} for "
                        "the same time; say when it moved with `until` and `from`"
                    )
        return self

    @model_validator(mode="after")
    def _sensors_belong_to_tables(self) -> Self:
        measures: dict[str, object] = {}
        for logger in self.sensors():
            if logger.table not in self.tables:
                raise ValueError(f"logger {logger.key}: there is no `[tables.{logger.table}]`")
            measure = logger.quantity, logger.unit
            if measures.setdefault(logger.key, measure) != measure:
                raise ValueError(f"logger {logger.key} is listed with two quantities or units")
        return self

    @model_validator(mode="after")
    def _connections_belong_to_sources(self) -> Self:
        if not self.connections.keys() <= set(self.sources):
            raise ValueError("each key of `[connections]` must be one of the `sources`, as written")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def timezone_in_sql(self) -> str:
        """PostgreSQL takes these names for abbreviations, which have no summer time."""
        cities = {"CET": "Brussels", "MET": "Brussels", "EET": "Athens", "WET": "Lisbon"}
        return f"Europe/{cities[self.timezone]}" if self.timezone in cities else self.timezone

    def sensors(self) -> list[Logger]:
        """The loggers that are sensors of tables."""
        return [one for office in self.offices.values() for one in office.loggers if one.table]

    def tables_of(self, paths: Iterable[str]) -> list[str]:
        """Those whose `files` match one of a file's names. They may begin with its source."""
        folders = [f"{source.rstrip('/')}/" for source in self.sources]
        names = [f"{above}{path}" for path in paths for above in ("", *folders)]
        return [
            name
            for name, table in self.tables.items()
            if any(_fits(each, table.files) for each in names)
        ]

    def instant(self, moment: date) -> datetime:
        """A date means its midnight, and a time with no offset means the lab's."""
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def placements(self) -> list[Placement]:
        listed = [(name, one) for name, office in self.offices.items() for one in office.loggers]
        return [
            Placement(
                name,
                logger,
                self.instant(logger.since) if logger.since else BEGINNING,
                self._end(logger, [other for _, other in listed if other is not logger]),
            )
            for name, logger in listed
        ]

    def _end(self, logger: Logger, others: list[Logger]) -> datetime:
        """An `until` date includes its day, unless the logger's next stay begins on that day."""
        if logger.until is None:
            return END
        if isinstance(logger.until, datetime):
            return self.instant(logger.until)
        morning, night = self.instant(logger.until), self.instant(logger.until + timedelta(days=1))
        moves = [self.instant(o.since) for o in others if o.key == logger.key and o.since]
        return min([night, *(move for move in moves if move >= morning)])


def read_settings(path: Path) -> LabSettings:
    try:
        return LabSettings.model_validate(tomllib.loads(decode(path.read_bytes()) or ""))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise UserError(f"{path}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """Each mistake by the name of its key."""
    return "; ".join(dict.fromkeys(_explain_one(mistake) for mistake in error.errors()))


def _explain_one(mistake: Any) -> str:
    where = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}"
        for part in mistake["loc"]
        if part not in ("[key]", "constrained-float", "literal[False]")
    ).lstrip(".")
    if mistake["type"] == "extra_forbidden":
        sections: list[type[BaseModel]] = [*Section.__subclasses__(), MethodSettings]
        keys = [f.alias or name for one in sections for name, f in one.model_fields.items()]
        close = difflib.get_close_matches(str(mistake["loc"][-1]), keys, n=1)
        if close == [mistake["loc"][-1]]:
            return f"`{where}` belongs under another heading"
        return f"unknown key `{where}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if mistake["type"] == "missing":
        return f"`{where}` is missing"
    if mistake["loc"][-1:] == ("[key]",):
        return f"`{where}`: a name has only letters, digits, dots, dashes and underscores"
    message = str(mistake["msg"]).removeprefix("Value error, ")
    return f"`{where}`: {message}" if where else message
