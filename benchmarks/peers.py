"""What a good engineer would write to load these very files into one keyed row for each reading.

The loaders know the dialect, check nothing, keep no archive, and settle overlaps by skipping
what is not newer. All of that is in their favour.
"""

import io
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from sqlalchemy import Engine

KEYED_TABLE = """
DROP TABLE IF EXISTS keyed;
CREATE TABLE keyed (channel integer, at timestamptz, value real, PRIMARY KEY (channel, at))"""
_STAMP = "%m/%d/%y %I:%M:%S %p"
_ROW = np.dtype(">i2,>i4,>i4,>i4,>i8,>i4,>f4")
_BEHIND_UTC_S = 5 * 3600
_YEAR_2000_S = 946_684_800
_QUANTITIES = ("Intensity", "Light", "Occupancy")


def _channels(headings: list[str]) -> dict[str, tuple[int, float]]:
    """For each heading that is wanted: a channel's number, and what its unit is worth."""
    return {
        heading: (10 * int(heading[-9:-1]) + kind, 10.7639 if "lum" in heading else 1)
        for heading in headings
        for kind, quantity in enumerate(_QUANTITIES)
        if heading.startswith(quantity)
    }


def arrow_and_copy(engine: Engine, files: list[Path]) -> None:
    def parse(file: Path) -> list[tuple[int, np.ndarray, np.ndarray]]:
        table = pyarrow.csv.read_csv(file, pyarrow.csv.ReadOptions(skip_rows=1))
        at = pc.strptime(table.column(1), _STAMP, "s").to_numpy().astype(np.int64) + _BEHIND_UTC_S
        channels = _channels(table.column_names).items()
        return [(number, at, table[name].to_numpy() * lux) for name, (number, lux) in channels]

    newest: dict[int, int] = {}
    with engine.begin() as connection, ThreadPoolExecutor(1) as parser:
        cursor = connection.connection.cursor()
        for channels in parser.map(parse, files):
            for channel, at, values in channels:
                new = (at > newest.get(channel, 0)) & ~np.isnan(values)
                newest[channel] = at[-1]
                _copy(cursor, channel, at[new], values[new])


def long_table_and_copy(engine: Engine, file: Path, sensors: list[str]) -> None:
    """A block at a time, with the next being parsed meanwhile."""
    types = {"state": pa.float32(), "last_changed": pa.timestamp("s", "UTC")}
    blocks = pyarrow.csv.open_csv(
        file,
        pyarrow.csv.ReadOptions(block_size=4 << 20),
        convert_options=pyarrow.csv.ConvertOptions(column_types=types),
    )
    with engine.begin() as connection, ThreadPoolExecutor(1) as parser:
        cursor, coming = connection.connection.cursor(), parser.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = parser.submit(next, blocks, None)
            channels = pc.index_in(block["entity_id"], pa.array(sensors)).to_numpy()
            at = block["last_changed"].cast(pa.int64()).to_numpy()
            _copy(cursor, channels, at, block["state"].to_numpy())


def _copy(cursor: Any, channels: int | np.ndarray, at_s: np.ndarray, values: np.ndarray) -> None:
    rows = np.empty(len(values), _ROW)
    fields = 3, 4, channels, 8, (at_s - _YEAR_2000_S) * 1_000_000, 4, values
    for name, field in zip(_ROW.names, fields, strict=True):
        rows[name] = field
    stream = b"PGCOPY\n\xff\r\n\0" + bytes(8) + rows.tobytes() + struct.pack(">h", -1)
    cursor.copy_expert("COPY keyed FROM STDIN (FORMAT binary)", io.BytesIO(stream), 1 << 20)


def read_csv_and_to_sql(engine: Engine, files: list[Path]) -> None:
    newest: dict[int, pd.Timestamp] = {}
    with engine.begin() as connection:
        for file in files:
            table = pd.read_csv(file, skiprows=1, low_memory=False)
            at = pd.to_datetime(table.iloc[:, 1], format=_STAMP, utc=True)
            at += pd.Timedelta(seconds=_BEHIND_UTC_S)
            for name, (channel, lux) in _channels(list(table)).items():
                rows = pd.DataFrame({"channel": channel, "at": at, "value": table[name] * lux})
                rows = rows[at > newest[channel]] if channel in newest else rows
                newest[channel] = at.iloc[-1]
                rows.dropna().to_sql("keyed", connection, if_exists="append", index=False)
