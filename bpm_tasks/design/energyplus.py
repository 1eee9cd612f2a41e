"""A year's lighting as the two files that EnergyPlus takes: schedules, and their objects."""

import csv
import io
from collections.abc import Mapping

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.year import Year
from bpm_tasks.design.zone import Zone

_TIME = "hour_start_standard_time"
_LONGEST_NAME = 100
# IDF has no quoting: these end a field, end an object and begin a comment.
_SYNTAX = ",;!"
_OLDEST_VERSION = "22.1"  # The first whose Schedule:File can ignore daylight saving.


def schedule_csv(year: Year, hourly_shares: Mapping[str, Floats]) -> str:
    """pandas would take three times as long over the numbers."""
    csv.writer(header := io.StringIO(), lineterminator="\n").writerow([_TIME, *hourly_shares])
    starts, shares = year.hour_starts.strftime("%Y-%m-%d %H:%M"), [*hourly_shares.values()]
    line = "%s" + ",%.6f" * len(shares) + "\n"
    rows = zip(starts, np.column_stack(shares).tolist(), strict=True)
    return header.getvalue() + "".join(line % (start, *row) for start, row in rows)


def lights_idf(year: Year, zones: Mapping[str, Zone], schedule_file: str) -> str:
    """The zones are in the order of the file's columns, and each one's key begins its names."""
    heading = (
        f"! Simulated lighting, for EnergyPlus {_OLDEST_VERSION} or newer. "
        f"The year begins on a {year.hour_starts[0].day_name()}.\n"
    )
    objects = [
        each
        for column, (name, zone) in enumerate(zones.items(), start=2)
        for each in _objects(checked_name(f"{name} lighting"), zone, year, schedule_file, column)
    ]
    return "\n".join([heading, *objects])


def _objects(name: str, zone: Zone, year: Year, schedule_file: str, column: int) -> list[str]:
    """A `Lights` object is valid only with a zone, so without one there is just the schedule."""
    limits = {
        "Name": f"{name} fraction",
        "Lower Limit Value": 0,
        "Upper Limit Value": 1,
        "Numeric Type": "Continuous",
    }
    schedule = {
        "Name": name,
        "Schedule Type Limits Name": limits["Name"],
        "File Name": schedule_file,
        "Column Number": column,
        "Rows to Skip at Top": 1,
        "Number of Hours of Data": year.hours,
        "Column Separator": "Comma",
        "Interpolate to Timestep": "No",
        "Minutes per Item": 60,
        "Adjust Schedule for Daylight Savings": "No",
    }
    objects = [_object("ScheduleTypeLimits", limits), _object("Schedule:File", schedule)]
    if zone.energyplus_zone is not None:
        lights = {
            "Name": f"{name} lamp",
            "Zone Name": checked_name(zone.energyplus_zone),
            "Schedule Name": name,
            "Design Level Calculation Method": "LightingLevel",
            "Lighting Level {W}": zone.watts,
            "Watts per Floor Area {W/m2}": "",
            "Watts per Person {W/person}": "",
            "Return Air Fraction": 0,
            "Fraction Radiant": zone.radiant_fraction,
            "Fraction Visible": zone.visible_fraction,
        }
        objects.append(_object("Lights", lights))
    return objects


def checked_name(text: str) -> str:
    text = text.strip()
    if not (0 < len(text) <= _LONGEST_NAME and text.isprintable()) or set(text) & set(_SYNTAX):
        raise UserError(
            f"{text!r} is no name for EnergyPlus. One has 1 to {_LONGEST_NAME} characters on one "
            "line, and no comma, semicolon or exclamation mark."
        )
    return text


def _object(kind: str, fields: Mapping[str, object]) -> str:
    ends = [","] * (len(fields) - 1) + [";"]
    lines = (
        f"  {f'{value}{end}':<32} !- {label}"
        for (label, value), end in zip(fields.items(), ends, strict=True)
    )
    return "\n".join([f"{kind},", *lines, ""])
