"""A year's lighting as the two files that EnergyPlus takes."""

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.year import Year

SCHEDULE_FILE = "schedule.csv"
_LONGEST_NAME = 100
# IDF has no quoting: these end a field, end an object and begin a comment.
_SYNTAX = ",;!"


def schedule_csv(year: Year, hourly_shares: Floats) -> str:
    starts = year.hour_starts.strftime("%Y-%m-%d %H:%M")
    rows = (f"{start},{share:.6f}" for start, share in zip(starts, hourly_shares, strict=True))
    return "\n".join(["hour_start_standard_time,lit_fraction", *rows, ""])


def lights_idf(office: str, year: Year, watts: float, zone: str | None) -> str:
    """A `Lights` object is valid only with a zone, so without one there is just the schedule."""
    name = _name(f"{office} lighting", "The office's name")
    objects = [
        f"! Simulated lighting. The year begins on a {year.hour_starts[0].day_name()}.\n",
        _object(
            "ScheduleTypeLimits",
            {
                "Name": f"{name} fraction",
                "Lower Limit Value": 0,
                "Upper Limit Value": 1,
                "Numeric Type": "Continuous",
            },
        ),
        _object(
            "Schedule:File",
            {
                "Name": name,
                "Schedule Type Limits Name": f"{name} fraction",
                "File Name": SCHEDULE_FILE,
                "Column Number": 2,
                "Rows to Skip at Top": 1,
                "Number of Hours of Data": year.hours,
                "Column Separator": "Comma",
                "Interpolate to Timestep": "No",
                "Minutes per Item": 60,
                "Adjust Schedule for Daylight Savings": "No",
            },
        ),
    ]
    if zone is not None:
        lights = {
            "Name": f"{name} lamp",
            "Zone Name": _name(zone, "--zone"),
            "Schedule Name": name,
            "Design Level Calculation Method": "LightingLevel",
            "Lighting Level {W}": watts,
        }
        objects.append(_object("Lights", lights))
    return "\n".join(objects)


def _name(text: str, what: str) -> str:
    text = text.strip()
    if not (0 < len(text) <= _LONGEST_NAME and text.isprintable()) or set(text) & set(_SYNTAX):
        raise UserError(
            f"{what} is {text!r}. A name in EnergyPlus has 1 to {_LONGEST_NAME} characters on one "
            "line, and no comma, semicolon or exclamation mark."
        )
    return text


def _object(kind: str, fields: dict[str, object]) -> str:
    ends = [","] * (len(fields) - 1) + [";"]
    lines = (
        f"  {f'{value}{end}':<32} !- {label}"
        for (label, value), end in zip(fields.items(), ends, strict=True)
    )
    return "\n".join([f"{kind},", *lines, ""])
