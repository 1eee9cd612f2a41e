"""Honeybee's annual results, which hold only the time steps when the sun is up."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.text import decode
from bpm_tasks.design.daylight.timeline import (
    COMMON_YEAR_H,
    LEAP_YEAR_H,
    Timeline,
    averaging_note,
    undated_timeline,
)
from bpm_tasks.design.year import DAY_H

_SUN_UP_FILE = "sun-up-hours.txt"
# A grid's array lies in results/APERTURES/STATE/total/, and the list of hours in results/.
_FOLDERS_SEARCHED = 4
# Days shrink to less than this before a polar night. A study of part of a year stops abruptly.
_LONGEST_DAY_BEFORE_POLAR_NIGHT_H = 5


class SunUpHours(NamedTuple):
    file: Path
    written: tuple[str, ...]  # Hours since 1 January 00:00, one for each time step.


def sun_up_hours_for(results: Path) -> SunUpHours | None:
    for folder in results.absolute().parents[:_FOLDERS_SEARCHED]:
        if (file := folder / _SUN_UP_FILE).is_file():
            return SunUpHours(file, tuple((decode(file.read_bytes()) or "").split()))
    return None


def check_is_whole_daylight(file: Path) -> None:
    """Refuses the files that lie beside the right one."""
    if file.name == _SUN_UP_FILE:
        raise UserError("This lists Honeybee's hours. Name a grid's .ill or .npy file instead.")
    total = file.absolute().parent.with_name("total") if file.parent.name == "direct" else None
    if total and (total / file.name).is_file():
        raise UserError(f"This is the direct sun alone. Name {total / file.name} instead.")


def step_counts(sun_up: SunUpHours | None) -> set[int]:
    """How many values a sensor can have in a file with no dates."""
    return {COMMON_YEAR_H, LEAP_YEAR_H} | ({len(sun_up.written)} if sun_up else set())


def timeline_by_count(count: int, sun_up: SunUpHours | None, where: str) -> Timeline:
    """For values with no dates: the sun-up hours if there are as many, else the whole year's."""
    if sun_up and count == len(sun_up.written):
        return _sun_up_timeline(sun_up)
    if sun_up and count not in step_counts(None):
        raise UserError(
            f"{where} {count:,} values, but {sun_up.file} lists {len(sun_up.written):,} and a "
            "year has 8,760 hours. Use the list that was written with these results."
        )
    return undated_timeline(count, where)


def _sun_up_timeline(sun_up: SunUpHours) -> Timeline:
    try:
        times_h = np.array(sun_up.written, np.float64)
    except ValueError:
        times_h = np.array([np.nan])
    gaps_h = np.diff(times_h)
    if not (len(gaps_h) and times_h[0] >= 0 and times_h[-1] < LEAP_YEAR_H and (gaps_h > 0).all()):
        raise UserError(
            f"{sun_up.file} is not a rising list of hours of the year. Use it as Honeybee wrote it."
        )
    per_hour = max(1, round(1 / np.median(gaps_h)))
    notes = [f"Took the hours from {_SUN_UP_FILE}. All others are dark."]
    if per_hour > 1:
        notes.append(averaging_note(per_hour))
    hours = LEAP_YEAR_H if times_h[-1] >= COMMON_YEAR_H else COMMON_YEAR_H
    timeline = Timeline(hours, times_h.astype(np.intp), per_hour, tuple(notes))
    day_h = timeline.hourly(np.ones(len(times_h))).reshape(-1, DAY_H).sum(axis=1)
    neighbour_h = np.maximum(np.roll(day_h, 1), np.roll(day_h, -1))
    if (neighbour_h[day_h == 0] > _LONGEST_DAY_BEFORE_POLAR_NIGHT_H).any():
        raise UserError(
            f"{sun_up.file} covers only {np.count_nonzero(day_h)} days. Simulate the whole year."
        )
    return timeline
