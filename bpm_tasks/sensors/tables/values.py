"""A table's cells as numbers, whether they are written as numbers or as words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks.exports.cells import Cells
from bpm_tasks.exports.numbers import (
    SENSOR_ERRORS,
    decimal_mark,
    last_digit,
    marks_of_shape,
    to_floats,
)
from bpm_tasks.exports.words import fold, is_word
from bpm_tasks.sensors.tables.layout import Layout

_ON = "on|true|yes|home|occupied|occ|present|detected|motion|active|an|ein|wahr|vrai"
_OFF = (
    "off|false|no|not.home|away|unoccupied|unocc|not.occupied|vacant|absent|clear|no.motion"
    "|inactive|aus|falsch|faux"
)
_UNKNOWN = "unavailable|unknown|offline|fault|err(or)?|bad|no.data|#.*|[-+]?inf"
_NO_READING = (-999, -9999, -999.9, -99999, *SENSOR_ERRORS)
_WITH_UNIT = r"(?i)([0-9])\s*(?:lx|lux|%|w)$"
_WIDE_DIGIT = "[\uff10-\uff19]"  # As a Japanese keyboard types them.


def is_known_word(cell: str) -> bool:
    return bool(re.fullmatch(f"{_ON}|{_OFF}|{_UNKNOWN}", fold(cell))) or is_word(
        "no_value", fold(cell)
    )


class Values(NamedTuple):
    numbers: Floats  # NaN where the value is not known.
    is_blank: Flags
    is_odd: Flags  # Neither a number nor a word that we know.
    is_word: Flags
    resolution: float


class ValueReader:
    """Reads one column, batch by batch. `on` and `off` are the user's own words for those."""

    def __init__(
        self, layout: Layout, index: int, on: Sequence[str] = (), off: Sequence[str] = ()
    ) -> None:
        self._layout, self._heading = layout, layout.headings[index]
        self._own_words = {1.0: on, 0.0: off}
        self._shapes: dict[str, None] = {}  # An earlier batch may have shown the decimal mark.

    def read(self, texts: pa.Array, is_state: Flags | bool = True) -> Values:
        cells = Cells.of(texts, np.inf)
        if any(re.search(_WIDE_DIGIT, shape) for shape in cells.shapes):
            cells = Cells.of(texts := pc.utf8_normalize(texts, "NFKC"), np.inf)
        if any(re.search(_WITH_UNIT, shape) or "−" in shape for shape in cells.shapes):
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
        for state, own in self._own_words.items():
            if own:
                listed = pa.array([word.lower() for word in own], pa.large_string())
                rows = np.asarray(pc.is_in(pc.utf8_lower(texts), listed)) & is_state
                numbers[rows], is_state_word[rows] = state, True
                is_odd[rows] = is_blank[rows] = False
        return Values(numbers, is_blank, is_odd, is_state_word, last_digit(used, mark))
