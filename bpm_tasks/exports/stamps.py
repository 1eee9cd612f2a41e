"""Time stamps as written: three date fields in an unknown order, and a time of day."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.arrays import Flags, Integers
from bpm_tasks._util.times import HOUR_MS, MINUTE_MS
from bpm_tasks.exports.cells import Cells
from bpm_tasks.exports.words import MONTHS, WORDS, fold, is_word

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_HALF = f"{WORDS['am']}|{WORDS['pm']}"
_GAP = r'[\s,;|"]'
_DATE = (
    rf"(?P<first>\d{{4}}|\d\d?|{_MONTH})(?:[-/.年] ?| )(?P<second>\d\d?|{_MONTH})"
    r"(?:[-/.,月] ?| )(?P<third>\d{4}|\d\d?)日?"
)
_TIME = (
    rf"(?:(?P<half_before>{_HALF})\s*)?(?P<hour>\d\d?)[:.h](?P<minute>\d\d|\d(?=min))"
    r"(?:(?:[:.]|min)(?P<seconds>\d\d|\d(?=s))(?:[.,](?P<fraction>\d{1,9}))?s?|min)?"
    rf"(?:{_GAP}*(?P<half>{_HALF}))?"
    r"(?:\s*(?:(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_h>\d\d):?(?P<zone_m>\d\d)?)?))"
)
# A spreadsheet can give a date a midnight, although the time of day is in the next cell.
_MIDNIGHT = r"[ t]00?:00(?::00)?"
_STAMP = re.compile(
    rf"['\s]*{_DATE}(?:(?:{_MIDNIGHT})??(?:{_GAP}+|t){_TIME})?\s*", re.IGNORECASE | re.ASCII
)
_ODD_SPACES = str.maketrans({"\xa0": "  ", "\u202f": "   "})  # as many bytes as they replace


@lru_cache(maxsize=1024)
def match_stamp(text: str) -> re.Match[str] | None:
    """The fields of a date with an optional time, or None for any other text."""
    return _STAMP.fullmatch(text.translate(_ODD_SPACES)) if len(text) < 80 else None


@dataclass(frozen=True)
class Stamps:
    """One item for each row; rows where `found` is false hold zeros."""

    found: Flags
    impossible: Flags
    date_fields: Integers
    """Shape (3, rows), in the order written."""
    time_of_day_ms: Integers
    offsets_ms: Integers | None
    """Each row's own offset from UTC, where the rows state one."""
    spellings: list[re.Match[str]]


def parse_stamps(cells: Cells) -> Stamps:
    """Split every cell that is a time stamp into its numbers."""
    matches = {code: m for code, shape in enumerate(cells.shapes) if (m := match_stamp(shape))}
    count = len(cells.codes)
    date_fields = np.zeros((3, count), np.int64)
    time_ms, offsets_ms = np.zeros((2, count), np.int64)
    impossible = np.zeros(count, np.bool_)
    has_offsets = any(map(_states_offset, matches.values()))
    for code, rows, digits in cells.digit_blocks(list(matches)):
        match = matches[code]
        for field, name in zip(date_fields, ("first", "second", "third"), strict=True):
            field[rows] = _number(match, name, digits)
        time_ms[rows], impossible[rows] = _time_of_day_ms(match, digits)
        if _states_offset(match):
            minutes = _number(match, "zone_h", digits) * 60 + _number(match, "zone_m", digits)
            offsets_ms[rows] = minutes * (-MINUTE_MS if match["sign"] == "-" else MINUTE_MS)
            impossible[rows] |= minutes > 14 * 60
        elif has_offsets:
            impossible[rows] = True
    found = cells.where([code in matches for code in range(len(cells.shapes))])
    offsets = offsets_ms if has_offsets else None
    return Stamps(found, impossible, date_fields, time_ms, offsets, list(matches.values()))


def _states_offset(match: re.Match[str]) -> bool:
    return bool(match["sign"] or match["utc"])


def _time_of_day_ms(
    match: re.Match[str], digits: NDArray[np.uint8]
) -> tuple[NDArray[np.int32], Flags]:
    hour, minute, second = (_number(match, name, digits) for name in ("hour", "minute", "seconds"))
    impossible = (hour > 23) | (minute > 59) | (second > 59)
    if half := match["half"] or match["half_before"]:
        afternoon = is_word("pm", fold(half))
        impossible |= (hour > 12) & (not afternoon)
        hour = hour % 12 + 12 * afternoon
    time_ms = hour * HOUR_MS + minute * MINUTE_MS + second * 1000
    if fraction := match["fraction"]:
        time_ms += np.rint(_number(match, "fraction", digits) / 10 ** (len(fraction) - 3)).astype(
            np.int32
        )
    return time_ms, impossible


def _number(match: re.Match[str], name: str, digits: NDArray[np.uint8]) -> NDArray[np.int32]:
    """The named field of every row; 0 where this spelling lacks it."""
    number = np.zeros(digits.shape[1], np.int32)
    field = match[name] or ""
    if field[:1].isalpha():
        return number + MONTHS.index(field[:3].lower()) + 1
    start = len(match.string[: match.start(name)].encode())
    for digit in digits[start : start + len(field)]:
        number = number * 10 + digit
    return number
