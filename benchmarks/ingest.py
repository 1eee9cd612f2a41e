"""The paper's office: four loggers, 35 days, 5 seconds."""

import shutil
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Engine, create_engine, text

from benchmarks import peers
from benchmarks.timing import COMPARISON, Rows, faster, medians, seconds, shown
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.load import load_source
from tests.labs import simulated_lab

OUR_BYTES = """SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
    WHERE relnamespace = 'bpm'::regnamespace AND relkind = 'r'"""


def measure(scratch: Path) -> Rows:
    lab = simulated_lab(scratch, days=35, interval_s=5, seed=21)
    files = sorted(lab.inbox.iterdir(), key=lambda file: file.stat().st_mtime)
    with lab.open() as opened:
        engine = create_engine(opened.cluster.database("peer"))

        def ours() -> float:
            shutil.rmtree(scratch / "archive", ignore_errors=True)
            with opened.warehouse.transaction() as transaction:
                transaction.cursor().execute("TRUNCATE bpm.exports, bpm.source_files CASCADE")
            return seconds(lambda: load_source(opened, "inbox", LoadCounts()))

        def peer(load: Callable[[Engine, list[Path]], None]) -> float:
            with engine.begin() as connection:
                connection.execute(text(peers.KEYED_TABLE))
            return seconds(lambda: load(engine, files))

        ours_s, copy_s = medians(ours, lambda: peer(peers.arrow_and_copy))
        with engine.connect() as connection:
            count = connection.scalar(text("SELECT count(*) FROM keyed"))
            keyed_bytes = connection.scalar(text("SELECT pg_total_relation_size('keyed')")) / count
        pandas_s = peer(peers.read_csv_and_to_sql)
        engine.dispose()
        lab.ingest()
        assert abs(lab.value("SELECT count(*) FROM readings") / count - 1) < 0.001
        our_bytes = lab.value(OUR_BYTES) / count

    yield from COMPARISON
    yield faster(f"Ingest {count:,} readings, against pyarrow and COPY", ours_s, copy_s, 2)
    yield faster("The same, against read_csv and to_sql", ours_s, pandas_s, 30)
    yield (
        "Warehouse bytes for each reading",
        shown(our_bytes, "B"),
        shown(keyed_bytes, "B"),
        f"{keyed_bytes / our_bytes:.1f}× smaller",
        f"10 B at most: {'met' if our_bytes <= 10 else 'MISSED'}",
    )
