"""Whether one file of a table has all the rows of another, as when it has grown."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bpm_tasks._util.times import MINUTE_MS
from bpm_tasks.exports.words import fold
from bpm_tasks.sensors.tables.scan import Scan
from bpm_tasks.sensors.tables.spill import Spill
from bpm_tasks.sensors.tables.stamps import Written

_PARTS = 64  # One part of each file is in memory at a time.
_ROW = np.dtype([("digest", "u8"), ("dates", "i8"), ("ms", "i4")])
_ROW_LABEL = re.compile(r"|#|index|row|unnamed: 0|__index_level_0__")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class RowDigests:
    """A hash of each row, of all its columns but the row's own number."""

    def __init__(self, scan: Scan) -> None:
        headings = [fold(heading) for heading in scan.layout.headings]
        columns = [
            at
            for at, heading in enumerate(headings)
            if at not in scan.time_columns and (at or not _ROW_LABEL.fullmatch(heading))
        ]
        self._headings = [headings[at] for at in columns]
        self._rows, self._calendar = Spill(_ROW, _PARTS), scan.calendar
        for batch, written, has_stamp in scan:
            rows = np.empty(len(batch), _ROW)
            rows["dates"], rows["ms"] = written
            digests = pd.util.hash_array(written.dates) * _MIXER + pd.util.hash_array(written.ms)
            for column in columns:
                cells = pc.dictionary_encode(batch.texts(column))
                distinct = pd.util.hash_array(np.asarray(cells.dictionary), categorize=False)
                digests = digests * _MIXER + distinct[np.asarray(cells.indices)]
            rows["digest"] = digests
            self._rows.add((digests[has_stamp] % _PARTS).astype(int), rows[has_stamp])
        self._ends_ms = scan.calendar.settle()[[0, -1]]

    def lie_within(self, other: RowDigests) -> bool:
        """Where the other reaches further, the first or last minute may differ.

        An export begins with each sensor's state at that moment, and may end in mid-row.
        """
        (first_ms, last_ms), (since_ms, until_ms) = self._ends_ms, other._ends_ms
        if self._headings != other._headings or first_ms < since_ms or last_ms > until_ms:
            return False
        loose_ends_ms = self._ends_ms[self._ends_ms != other._ends_ms]
        count = count_missing = 0
        for part in range(_PARTS):
            theirs = next(other._rows.pieces(part, np.inf), np.empty(0, _ROW))["digest"]
            for rows in self._rows.pieces(part, np.inf):
                missing = rows[~pd.Index(rows["digest"]).isin(theirs)]
                written = Written(missing["dates"], missing["ms"].astype(np.int64))
                times_ms = self._calendar.instants_ms(written)
                if not np.isin(times_ms // MINUTE_MS * MINUTE_MS, loose_ends_ms).all():
                    return False
                count, count_missing = count + len(rows), count_missing + len(missing)
        return count_missing < count / 2
