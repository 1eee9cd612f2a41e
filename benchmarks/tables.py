"""A building system's long table, of 300 sensors in 100 offices."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from sqlalchemy import create_engine, text

from benchmarks import peers
from benchmarks.ingest import load_afresh_s
from benchmarks.timing import COMPARISON, Rows, faster, medians, peak_mb, seconds, shown
from tests.commands import BIN
from tests.labs import LONG_AGO, TestLab
from tests.sensors.tables.systems import LONG, office_of

ROOMS, MINUTES_AT_ONCE = 100, 720
SENSORS = [f"room{room}_{kind}" for room in range(ROOMS) for kind in ("lux", "motion", "lamp")]


def half_days(rows: int) -> Iterator[pa.Table]:
    """Each sensor is sampled every minute. Rooms are lit while in use, from 8:00 to 17:00."""
    for first in range(0, rows // len(SENSORS), MINUTES_AT_ONCE):
        rng, minutes = np.random.default_rng(first), first + np.arange(MINUTES_AT_ONCE)
        is_in = (minutes[:, None] + np.arange(ROOMS) - 14 * 60) % 1440 < 9 * 60
        sun = 600 * np.sin(2 * np.pi * (minutes[:, None] - 720) / 1440).clip(0)
        lux = (sun + 400 * is_in) * rng.normal(1, 0.005, is_in.shape)
        times = np.datetime64("2024-01-01", "s") + np.repeat(60 * minutes, len(SENSORS))
        yield pa.table(
            {
                "entity_id": SENSORS * MINUTES_AT_ONCE,
                "state": np.stack([lux.round(1), is_in, is_in], axis=2).ravel(),
                "last_changed": pa.array(times, pa.timestamp("s", "UTC")),
            }
        )


def table_lab(root: Path) -> TestLab:
    lab = TestLab(root)
    lab.append(LONG)
    for room in range(ROOMS):
        lab.append(office_of(f"room-{room}", *SENSORS[3 * room : 3 * room + 3]))
    return lab


def write_table(lab: TestLab, kind: str, millions: float) -> Path:
    file = lab.drop(f"bms/history.{kind}", b"")
    writer = {"csv": pyarrow.csv.CSVWriter, "parquet": pyarrow.parquet.ParquetWriter}[kind]
    with writer(str(file), next(half_days(10**6)).schema) as writing:
        for table in half_days(int(millions * 10**6)):
            writing.write_table(table)
    os.utime(file, (LONG_AGO, LONG_AGO))
    return file


def measure(scratch: Path) -> Rows:
    lab = table_lab(scratch / "compared")
    file = write_table(lab, "csv", 10)
    with lab.open() as opened:
        engine = create_engine(opened.cluster.database("peer"))

        def peer() -> float:
            with engine.begin() as connection:
                connection.execute(text(peers.KEYED_TABLE))
            return seconds(lambda: peers.long_table_and_copy(engine, file, SENSORS))

        times_s = medians(lambda: load_afresh_s(opened), peer, repeats=3)
        engine.dispose()
    yield from COMPARISON
    yield faster("Ingest a long table of 10 million rows, against pyarrow and COPY", *times_s, 2)

    yield "all of `bpm ingest`", "file", "time", "peak memory"
    yield ("---",) * 4
    for kind, sizes in (("csv", [2]), ("csv", [10, 10.5]), ("parquet", [10])):
        lab = table_lab(scratch / f"{kind}-{sizes[0]}")
        for millions in sizes:
            file, began = write_table(lab, kind, millions), time.perf_counter()
            peak = peak_mb(BIN / "bpm", "ingest", "--lab", lab.root)
            taken_s = time.perf_counter() - began
            assert lab.value("SELECT count(DISTINCT office) FROM scored_events") == ROOMS
            job = f"{millions} million rows, {kind}" if millions == sizes[0] else "The same, grown"
            yield job, shown(file.stat().st_size / 2**20, "MB"), shown(taken_s), shown(peak, "MB")
