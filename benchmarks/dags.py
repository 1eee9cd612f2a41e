"""The DAGs' runs under `bpm up`, from start to end."""

import time
from pathlib import Path

from benchmarks.timing import Rows, shown
from bpm_tasks.demo.office import simulate_office
from tests.labs import TestLab
from tests.servers import Up

DAYS = 32  # The day after these is a Tuesday.


def measure(scratch: Path) -> Rows:
    columns = [list(_timings(TestLab(scratch / str(count)), count)) for count in (1, 10)]
    yield from [("run", "1 office", "10 offices"), ("---",) * 3]
    for (job, one_s), (_, ten_s) in zip(*columns, strict=True):
        yield job, shown(one_s), shown(ten_s)


def _timings(lab: TestLab, offices: int) -> list[tuple[str, float]]:
    lab.append("[airflow]\ningest_every_s = 86400\n")
    last_day = []
    for number in range(offices):
        office = simulate_office(days=DAYS + 1, seed=number, first_serial=10000001 + 100 * number)
        lab.add_office(f"room-{number}", office)
        exports = list(office.exports(download_every_h=24))
        last_day += exports[4 * DAYS :]
        for export in exports[: 4 * DAYS]:
            export.write(lab.inbox)
    began = time.perf_counter()
    up = Up(lab, {})
    timings = [("`bpm up`, until it answers", time.perf_counter() - began)]
    try:
        timings.append((f"`bpm_ingest`, {DAYS} days", up.api.duration_s("bpm_ingest", 1)))
        timings.append(("`bpm_augment`, with training", up.api.duration_s("bpm_augment", 1)))
        up.api("dags/bpm_ingest/dagRuns", logical_date=None)
        timings.append(("`bpm_ingest`, idle", up.api.duration_s("bpm_ingest", 2)))
        for export in last_day:
            export.write(lab.inbox)
        up.api("dags/bpm_ingest/dagRuns", logical_date=None)
        timings.append(("`bpm_ingest`, one more day", up.api.duration_s("bpm_ingest", 3)))
        timings.append(("`bpm_augment`, one more day", up.api.duration_s("bpm_augment", 2)))
    finally:
        up.process.terminate()
        up.process.communicate()
    return timings
