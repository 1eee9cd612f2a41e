"""A table's cells as numbers, whether they are written as numbers or as words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.arrays import Codes, Flags, Floats
from bpm_tasks.exports.cells import Cells, take
from bpm_tasks.exports.columns import lux_per_unit
from bpm_tasks.exports.numbers import (
    SENSOR_ERRORS,
    decimal_mark,
    last_digit,
    marks_of_shape,
    to_floats,
)
from bpm_tasks.exports.words import fold, is_word
from bpm_tasks.sensors.tables.layout import Layout
from bpm_tasks.sensors.tables.rows import Batch

_ON = "on|true|t|yes|home|occupied|occ|present|detected|motion|active|an|ein|wahr|vrai"
_OFF = (
    "off|false|f|no|not.home|away|unoccupied|unocc|not.occupied|vacant|absent|clear|no.motion"
    "|inactive|aus|falsch|faux"
)
_UNKNOWN = "unavailable|unknown|undefined|offline|fault|err(or)?|bad|no.data|#.*|[-+]?inf"
_NO_READING = (-999, -9999, -999.9, -99999, *SENSOR_ERRORS)
_WITH_UNIT = r"(?i)([0-9])\s*(k?(?:lx|lux|w)|%|fc|ft-?cd?)$"
_WITH_FLAGS = r"(\S)\s*\{[a-zA-Z_, ]*\}(?: @ \w+)?$"  # Niagara writes `412 lx {ok}`.
_FAILED = re.compile(
    r"\b(?:down|fault|stale|disabled|null|bad|unreliable|offline|invalid|error)\b", re.IGNORECASE
)
_WIDE_DIGIT = "[\uff10-\uff19]"  # As a Japanese keyboard types them.


def is_reading(cell: str) -> bool:
    """A number, with any short unit, or a word that we know."""
    cell = re.sub(_WITH_FLAGS, r"\1", cell)
    word, number = fold(cell), re.sub(r"\s*[%a-zA-Z]{1,3}$", "", re.sub(_WITH_UNIT, r"\1", cell))
    is_known = re.fullmatch(f"{_ON}|{_OFF}|{_UNKNOWN}", word) or is_word("no_value", word)
    return bool(is_known or marks_of_shape(number))


def _is_failure(status: str) -> bool:
    return bool(_FAILED.search(status)) and not re.match(r"no\W", fold(status))


class Values(NamedTuple):
    numbers: Floats  # NaN where the value is not known.
    is_blank: Flags
    is_odd: Flags  # Neither a number nor a word that we know.
    is_word: Flags
    resolution: float
    lux_per_unit: Floats  # By the unit in the cell, or 0 if it has none.


class ValueReader:
    """Reads one column, batch by batch. `on` and `off` are the user's own words for those."""

    def __init__(
        self, layout: Layout, index: int, on: Sequence[str] = (), off: Sequence[str] = ()
    ) -> None:
        self._layout, self._heading = layout, layout.headings[index]
        self._own_words = {1.0: on, 0.0: off}
        self._index, self._statuses = index, layout.statuses(index)
        self._shapes: dict[str, None] = {}  # An earlier batch may have shown the decimal mark.

    def read(self, batch: Batch, rows: Codes, is_state: Flags | bool = True) -> Values:
        texts = take(batch.texts(self._index), rows)
        cells = Cells.of(texts, np.inf)
        if any(re.search(_WIDE_DIGIT, shape) for shape in cells.shapes):
            cells = Cells.of(texts := pc.utf8_normalize(texts, "NFKC"), np.inf)
        has_failed = cells.where([_is_failure(shape.partition("{")[2]) for shape in cells.shapes])
        for column in self._statuses:  # A point that is down is still written, often as 0.
            statuses = Cells.of(take(batch.texts(column), rows), np.inf)
            has_failed |= statuses.where([_is_failure(shape) for shape in statuses.shapes])
        if any(re.search(_WITH_FLAGS, shape) for shape in cells.shapes):
            cells = Cells.of(texts := pc.replace_substring_regex(texts, _WITH_FLAGS, r"\1"), np.inf)
        units = [fold(m[2]) if (m := re.search(_WITH_UNIT, each)) else "" for each in cells.shapes]
        # Grafana goes from `998 lux` to `1.01 Klux` within one column.
        is_kilo = cells.where([unit.startswith("k") for unit in units])
        factors = np.array([lux_per_unit(unit.lstrip("k")) or 0.0 for unit in units])[cells.codes]
        if any(units) or any("−" in shape for shape in cells.shapes):
            bare = pc.replace_substring_regex(texts, _WITH_UNIT, r"\1")
            cells = Cells.of(pc.replace_substring(bare, "−", "-"), np.inf)
        self._shapes |= dict.fromkeys(filter(marks_of_shape, cells.shapes))
        layout = self._layout
        mark = decimal_mark([*self._shapes], layout.sample, layout.delimiter, self._heading)
        used = [shape for shape in cells.shapes if mark in marks_of_shape(shape)]
        is_number = cells.where([shape in used for shape in cells.shapes])
        words = [fold(shape) for shape in cells.shapes]
        meanings = [
            1.0 if re.fullmatch(_ON, word) else 0.0 if re.fullmatch(_OFF, word) else np.nan
            for word in words
        ]
        numbers = np.array(meanings)[cells.codes]
        is_state_word = ~np.isnan(numbers)
        numbers[is_number] = to_floats(cells, is_number, used, mark)
        is_blank = cells.where([is_word("no_value", word) for word in words])
        is_odd = np.isnan(numbers) & ~is_blank
        is_odd &= cells.where([not re.fullmatch(_UNKNOWN, word) for word in words])
        numbers[np.isin(numbers, _NO_READING)] = np.nan
        numbers[is_kilo] *= 1000
        for state, own in self._own_words.items():
            if own:
                listed = pa.array([word.lower() for word in own], pa.large_string())
                is_own = np.asarray(pc.is_in(pc.utf8_lower(texts), listed)) & is_state
                numbers[is_own], is_state_word[is_own] = state, True
                is_odd[is_own] = is_blank[is_own] = False
        numbers[has_failed] = np.nan
        is_blank, is_odd = is_blank & ~has_failed, is_odd & ~has_failed
        return Values(numbers, is_blank, is_odd, is_state_word, last_digit(used, mark), factors)
