"""Many offices against few: one more day as a command, and an ingestion with nothing new."""

import hashlib
import io
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pyarrow as pa
from sqlalchemy import text

from benchmarks.simulated_campus import LATER_DAYS, Campus
from benchmarks.timing import COMPARISON, Rows, medians, seconds, shown, verdict, within
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.ingest.archive import Entry
from bpm_tasks.sensors.ingest.interpret import Interpreter
from bpm_tasks.sensors.ingest.sources import Source
from tests.labs import TestLab

FIRST_SERIALS = "7654000"  # Each office's four serials begin alike.
SAME_SERIES = """
INSERT INTO bpm.series (sha256, logger, serial, quantity, resolution, early_ms, first_at, last_at)
SELECT copy, replace(logger, :old, :new), replace(serial, :old, :new), quantity, resolution,
    early_ms, first_at, last_at
FROM unnest(CAST(:originals AS text[]), CAST(:copies AS text[])) AS pairs (sha256, copy)
INNER JOIN bpm.series USING (sha256)"""


def measure(scratch: Path) -> Rows:
    labs = {offices: Campus(scratch / str(offices), offices) for offices in (30, 1)}

    def one_more_day(offices: int) -> float:
        labs[offices].deliver_a_day(offices)
        return seconds(partial(labs[offices].bpm, "run", fresh=True))

    for lab in labs.values():
        lab.bpm("run", fresh=True)
    days_s = medians(*(partial(one_more_day, offices) for offices in labs), repeats=LATER_DAYS)
    yield from COMPARISON
    yield within("One more day as `bpm run`, in 30 offices against one", *days_s, 4)

    years = [year_of_files(scratch / f"year-{offices}", offices) for offices in (200, 20)]
    idle = (partial(seconds, partial(lab.bpm, "ingest", fresh=True)) for lab in years)
    many_s, few_s = medians(*idle, repeats=7)
    job = "An idle `bpm ingest` after a year of daily files"
    yield within(f"{job}, in 200 offices against 20", many_s, few_s, 10)
    yield "The same, in 200 offices", shown(many_s), "", "", verdict(many_s, "<=", 5, ".0f")


def year_of_files(root: Path, offices: int) -> TestLab:
    """One office's files are loaded. To save an hour, the others' are copies under other serials.

    They go straight into the inbox, the archive and the warehouse's lists of files and series,
    without the readings, at which an idle ingestion never looks.
    """
    lab = TestLab(root)
    office = simulate_office(days=365, interval_s=3600, first_serial=int(f"{FIRST_SERIALS}1"))
    files = {file.name: file.read_bytes() for file in office.write_exports(lab.inbox, 24)}
    lab.add_office("room-0", office, None)
    lab.ingest()
    beginnings = [str(int(FIRST_SERIALS) + number) for number in range(1, offices)]
    for new in beginnings:
        loggers = [(serial.replace(FIRST_SERIALS, new), place) for serial, place in office.loggers]
        lab.append(office_table(f"room-{new}", loggers, None))
    with lab.open() as opened, opened.warehouse.transaction() as transaction:
        read_key, hashes = Interpreter(opened.settings).read_key, {}
        originals = transaction.connection.execute(
            text("SELECT sha256, paths[1], serials[1], state FROM bpm.exports")
        ).all()
        for new in beginnings:
            rows = []
            for _, path, serial, state in originals:
                content = files[path].replace(FIRST_SERIALS.encode(), new.encode())
                name, own = (each.replace(FIRST_SERIALS, new) for each in (path, serial))
                hashes[name] = _keep(lab, name, content)
                key = read_key([name], [own])
                rows.append(f"{hashes[name]}\t{{{name}}}\t{state}\t{{{own}}}\t{key}\n")
            _copy(transaction, "exports (sha256, paths, state, serials, read_key)", rows)
            pairs = {"originals": [row[0] for row in originals], "copies": [r[:64] for r in rows]}
            transaction.connection.execute(
                text(SAME_SERIES), {"old": FIRST_SERIALS, "new": new, **pairs}
            )
        listing = Source(opened.folder, "inbox", {}).listing()
        rows = [f"inbox\t{name}\t{listing[name].stamp}\t{sha}\n" for name, sha in hashes.items()]
        _copy(transaction, "source_files (source, path, stamp, sha256)", rows)
        transaction.cursor().execute("ANALYZE")
    assert "Loaded 0 files" in lab.bpm("ingest", fresh=True).stderr
    return lab


def _keep(lab: TestLab, name: str, content: bytes) -> str:
    lab.drop(name, content)
    sha256 = hashlib.sha256(content).hexdigest()
    entry = json.dumps(asdict(Entry(sha256, len(content), (name,))))
    (lab.root / "archive" / f"{sha256}.json").write_text(entry)
    (lab.root / "archive" / f"{sha256}.zst").write_bytes(pa.compress(content, "zstd", True))
    return sha256


def _copy(transaction: Transaction, columns: str, rows: list[str]) -> None:
    transaction.cursor().copy_expert(f"COPY bpm.{columns} FROM STDIN", io.StringIO("".join(rows)))
