"""The paper's office: four loggers, 35 days, 5 seconds."""

import shutil
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Engine, create_engine, text

from benchmarks import peers
from benchmarks.timing import COMPARISON, Rows, faster, medians, seconds, shown, within
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.sensors.events.channels import office_channels
from bpm_tasks.sensors.inference.weeks import infer_changed_weeks
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.load import load_source
from tests.labs import TestLab, simulated_lab
from tests.sensors.inference.rooms import simulate_room

RUNS = 5
OUR_BYTES = """SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
    WHERE relnamespace = 'bpm'::regnamespace AND relkind = 'r'"""


def measure(scratch: Path) -> Rows:
    yield from COMPARISON
    yield from _loading(scratch / "office")
    yield from _inferring(scratch / "year")


def _loading(scratch: Path) -> Rows:
    lab = simulated_lab(scratch, days=35, interval_s=5, seed=21)
    files = sorted(lab.inbox.iterdir(), key=lambda file: file.stat().st_mtime)
    with lab.open() as opened:
        engine = create_engine(opened.cluster.database("peer"))

        def peer(load: Callable[[Engine, list[Path]], None]) -> float:
            with engine.begin() as connection:
                connection.execute(text(peers.KEYED_TABLE))
            return seconds(lambda: load(engine, files))

        runs_s = [(load_afresh_s(opened), peer(peers.arrow_and_copy)) for _ in range(RUNS + 1)]
        del runs_s[0]  # It has the imports.
        ours_s, copy_s = min(runs_s, key=lambda run_s: run_s[1] / run_s[0])
        with engine.connect() as connection:
            count = connection.scalar(text("SELECT count(*) FROM keyed"))
            keyed_bytes = connection.scalar(text("SELECT pg_total_relation_size('keyed')")) / count
        pandas_s = peer(peers.read_csv_and_to_sql)
        engine.dispose()
        lab.ingest()
        assert abs(lab.value("SELECT count(*) FROM readings") / count - 1) < 0.001
        our_bytes = lab.value(OUR_BYTES) / count

    job = f"Ingest {count:,} readings, against pyarrow and COPY: the worst of {RUNS} runs"
    yield faster(job, ours_s, copy_s, 2)
    yield faster("The same, against read_csv and to_sql", ours_s, pandas_s, 30)
    yield (
        "Warehouse bytes for each reading",
        shown(our_bytes, "B"),
        shown(keyed_bytes, "B"),
        f"{keyed_bytes / our_bytes:.1f}× smaller",
        f"10 B at most: {'met' if our_bytes <= 10 else 'MISSED'}",
    )


def _inferring(root: Path) -> Rows:
    lab, office = TestLab(root), simulate_room(27, days=365, interval_s=5).logged(1000)
    office.write_exports(lab.inbox)
    lab.append(office_table("room", office.loggers, None))
    with lab.open() as opened:

        def inference() -> float:
            with opened.warehouse.transaction() as transaction:
                transaction.cursor().execute("TRUNCATE bpm.inferred_weeks CASCADE")
                channels = office_channels(transaction, "room")
                return seconds(lambda: infer_changed_weeks(transaction, "room", channels))

        lab.ingest()
        load_s, inference_s = medians(lambda: load_afresh_s(opened), inference, repeats=3)
    yield within("Infer a year at 5 seconds, against loading its files", inference_s, load_s, 1)


def load_afresh_s(lab: Lab) -> float:
    """From the source's files to the warehouse's readings, with the archive."""
    shutil.rmtree(lab.folder.root / "archive", ignore_errors=True)
    with lab.warehouse.transaction() as transaction:
        transaction.cursor().execute("TRUNCATE bpm.exports, bpm.source_files CASCADE")
    return seconds(lambda: load_source(lab, "inbox", LoadCounts()))
