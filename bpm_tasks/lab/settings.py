"""`lab.toml`, checked."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    Field,
    StringConstraints,
    model_validator,
)

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import DateOrder
from bpm_tasks.lab.loggers import Logger, SensorTable, fits
from bpm_tasks.lab.section import AnyCase, Names, OneOrMore, Section, Timezone, read_toml
from bpm_tasks.method.experiment.own_factors import check_names
from bpm_tasks.method.settings import MethodSettings

BEGINNING = datetime(1900, 1, 1, tzinfo=UTC)
END = datetime(9000, 1, 1, tzinfo=UTC)


def _without_password(source: str) -> str:
    if re.search(r"://[^/]*:[^/]*@", source):
        raise ValueError("take the password out of the URL; docs/operation.md says where it goes")
    return source


def _factor_names(names: tuple[str, ...]) -> tuple[str, ...]:
    try:
        check_names(names)
    except UserError as error:
        raise ValueError(str(error)) from None
    return names


Source = Annotated[str, AfterValidator(_without_password)]
PlainName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,62}$")]


class Office(Section):
    experiment: str | None = None
    factors: Annotated[Names, AfterValidator(_factor_names)] = ()
    loggers: tuple[Logger, ...] = ()
    outdoor_dark_lux: float = Field(default=1000, gt=0)
    outdoor_bright_lux: float = Field(default=5000, gt=0)
    off_after_min: Annotated[float, Field(gt=0, le=720, strict=True)] | Literal[False] | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.outdoor_dark_lux >= self.outdoor_bright_lux:
            raise ValueError("`outdoor_dark_lux` must be below `outdoor_bright_lux`")
        return self

    @model_validator(mode="after")
    def _factors_have_an_experiment(self) -> Self:
        if self.factors and self.experiment is None:
            raise ValueError("`factors` are columns of an experiment, so it needs `experiment`")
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
    timezone: Timezone
    sources: Annotated[tuple[Source, ...], OneOrMore] = ("inbox",)
    connections: dict[str, str] = Field(default_factory=dict)
    date_order: Annotated[DateOrder | None, AnyCase] = None
    quiet_after_days: float = Field(default=7, gt=0, le=36_500)
    tables: dict[PlainName, SensorTable] = Field(default_factory=dict)
    offices: dict[PlainName, Office] = Field(default_factory=dict)
    method: MethodSettings = MethodSettings()
    promotion: PromotionSettings = PromotionSettings()
    airflow: AirflowSettings = AirflowSettings()

    @model_validator(mode="after")
    def _loggers_are_in_one_place_at_a_time(self) -> Self:
        stays = defaultdict(list)
        for stay in self.placements:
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
        if not self.tables:
            return []
        folders = [f"{source.rstrip('/')}/" for source in self.sources]
        names = [f"{above}{path}" for path in paths for above in ("", *folders)]
        return [
            name
            for name, table in self.tables.items()
            if any(fits(each, table.files) for each in names)
        ]

    def instant(self, moment: date) -> datetime:
        """A date means its midnight, and a time with no offset means the lab's."""
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    @cached_property
    def placements(self) -> list[Placement]:
        listed = [(name, one) for name, office in self.offices.items() for one in office.loggers]
        by_key = defaultdict(list)
        for _, logger in listed:
            by_key[logger.key].append(logger)
        return [
            Placement(
                name,
                logger,
                self.instant(logger.since) if logger.since else BEGINNING,
                self._end(logger, [other for other in by_key[logger.key] if other is not logger]),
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
        moves = [self.instant(o.since) for o in others if o.since]
        return min([night, *(move for move in moves if move >= morning)])


def read_settings(path: Path) -> LabSettings:
    return read_toml(path, LabSettings)
