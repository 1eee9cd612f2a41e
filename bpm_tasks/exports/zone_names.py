"""What a time column's heading says about its zone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.exports.errors import ExportError, damaged

SET_TIMEZONE = "Set `timezone`, or pass --timezone, to the logger's zone, such as America/Chicago."

_OFFSET = re.compile(r"(?i:GMT|UTC) ?([-+−–]) ?(\d\d?)(?::?(\d\d))?|\(([-+])(\d\d):?(\d\d)?\)")
# R turns "GMT-04:00" and "GMT+04:00" alike into "GMT.04.00".
_UNSIGNED_OFFSET = re.compile(r"(?i:GMT|UTC)[._ ]+(\d\d?)[._:]?(\d\d)?(?!\d)")
_NAME = re.compile(
    r"\(([^()]+)\)|"
    r"(?<![^\W_])((?:(?i:GMT|UTC)|[A-Z]{1,3}[SDE]T)(?:/[A-Z]{3,4})?)(?![^\W_])"
)
_AMERICAN_NAME = re.compile(r"(Pacific|Mountain|Central|Eastern|Atlantic) (Standard|Daylight) Time")
_DATE_FORMAT = re.compile(r"yy|hh|local|\d", re.IGNORECASE)
_HOURS_BY_ABBREVIATION = {
    **{"UTC": 0, "GMT": 0, "BST": 1, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1},
    **{"MESZ": 2, "EET": 2, "EEST": 3, "SAST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"NST": -3.5, "NDT": -2.5, "AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6},
    **{"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "BRT": -3, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}
_ZONE_BY_SUMMER_ABBREVIATION = {
    "NDT": "America/St_Johns",
    "ADT": "America/Halifax",
    "EDT": "America/New_York",
    "CDT": "America/Chicago",
    "MDT": "America/Denver",
    "PDT": "America/Los_Angeles",
    "AKDT": "America/Anchorage",
    "BST": "Europe/London",
    "WEST": "Europe/Lisbon",
    "CEST": "Europe/Berlin",
    "MESZ": "Europe/Berlin",
    "EEST": "Europe/Helsinki",
    "ACDT": "Australia/Adelaide",
    "AEDT": "Australia/Sydney",
    "NZDT": "Pacific/Auckland",
}


@dataclass(frozen=True)
class StatedZone:
    """An offset, a zone whose wall clock the rows follow, a name that is neither, or nothing."""

    name: str | None = None
    offset_ms: int | None = None
    zone: ZoneInfo | None = None


def load_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise ExportError(
            "unknown_zone", f"{name!r} is not an IANA time zone. {SET_TIMEZONE}"
        ) from error


def offset_at(zone: ZoneInfo, utc_ms: int) -> int:
    """The zone's offset from UTC at that moment, in milliseconds."""
    offset = datetime.fromtimestamp(utc_ms // 1000, zone).utcoffset()
    return int(offset.total_seconds() * 1000) if offset else 0


def stated_zone(heading: str, lab_zone: ZoneInfo | None, around_ms: int) -> StatedZone:
    """Abbreviations mean what they do in the lab's zone, or else what they most often do."""
    if offsets := [_offset_ms(match) for match in _OFFSET.finditer(heading)]:
        if len(set(offsets)) == 1:
            return StatedZone(heading, offsets[0])
        return StatedZone(heading)
    in_lab = _abbreviations(lab_zone, around_ms) if lab_zone else {}
    if unsigned := _UNSIGNED_OFFSET.search(heading):
        return StatedZone(heading, _signed_ms(unsigned, in_lab.values()))
    match = _NAME.search(heading)
    if not match or _DATE_FORMAT.search(name := (match[1] or match[2]).strip()):
        return StatedZone()
    if american := _AMERICAN_NAME.fullmatch(name):
        short = f"{american[1][0]}{american[2][0]}T"
        if american[2] == "Standard":  # Windows says so all year, so it names no offset
            if lab_zone and short not in in_lab:
                raise ExportError(
                    "unknown_zone", f"The file is in {name}, but {lab_zone} is not. {SET_TIMEZONE}"
                )
            return StatedZone(name)
        name = short
    if re.fullmatch(r"[a-zA-Z]{3,4}(/[a-zA-Z]{3,4})?", name):
        name = name.upper()
    if name in in_lab:
        return StatedZone(name, in_lab[name])
    if name in _HOURS_BY_ABBREVIATION:
        return StatedZone(name, int(_HOURS_BY_ABBREVIATION[name] * HOUR_MS))
    parts = set(name.split("/"))
    if parts <= in_lab.keys():
        return StatedZone(name, zone=lab_zone)
    known = [zone for part, zone in _ZONE_BY_SUMMER_ABBREVIATION.items() if part in parts]
    try:
        return StatedZone(name, zone=load_zone(known[0] if known else name))
    except ExportError:
        return StatedZone(name)


def _offset_ms(match: re.Match[str]) -> int:
    sign, hours, minutes = match.groups()[:3] if match[1] else match.groups()[3:]
    size_ms = int(hours) * HOUR_MS + int(minutes or 0) * MINUTE_MS
    if size_ms > 14 * HOUR_MS:
        raise damaged(f"{match[0]!r} is not an offset from UTC")
    return size_ms if sign == "+" else -size_ms


def _signed_ms(unsigned: re.Match[str], lab_offsets_ms: Iterable[int]) -> int:
    size_ms = int(unsigned[1]) * HOUR_MS + int(unsigned[2] or 0) * MINUTE_MS
    for offset_ms in (0, *lab_offsets_ms):
        if abs(offset_ms) == size_ms:
            return offset_ms
    raise ExportError(
        "unknown_zone", f"The offset in {unsigned[0]!r} has lost its sign. {SET_TIMEZONE}"
    )


def _abbreviations(zone: ZoneInfo, around_ms: int) -> dict[str | None, int]:
    seasons = [around_ms + quarter * 91 * DAY_MS for quarter in range(-2, 3)]
    return {datetime.fromtimestamp(t // 1000, zone).tzname(): offset_at(zone, t) for t in seasons}
