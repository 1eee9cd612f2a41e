"""A lab of 200 offices under `bpm up`, and release 0.1.0 with ten."""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import requests

from benchmarks.simulated_campus import DAYS, Campus
from benchmarks.timing import COMPARISON, Rows, faster, seconds, shown
from tests.servers import Up
from tests.upgrade.release import released_bpm

OFFICES, COMPARED, OF_THE_RELEASE = 200, 100, 10
PATIENCE_S = 7200


def measure(scratch: Path) -> Rows:
    old, release = Campus(scratch / "old", OF_THE_RELEASE), released_bpm(scratch / "release")
    subprocess.run([*release, "run", "--lab", old.root], check=True, capture_output=True)
    with _running(Up(old, {}, release)) as up:
        _finished_s(up)
        old.deliver_a_day(OF_THE_RELEASE)
        release_s = sum(_ingestion_s(up)) * COMPARED / OF_THE_RELEASE

    lab, peak = Campus(scratch / "lab", OFFICES), [0.0]
    yield from [(f"{OFFICES} offices", "`bpm_ingest`", "`bpm_augment`"), ("---",) * 3]
    with _running(Up(lab, {})) as up:
        threading.Thread(target=_watch_memory, args=(up, peak), daemon=True).start()
        yield f"The first {DAYS} days, with training", *map(shown, _finished_s(up))
        yield "Nothing new", shown(_ingestion_s(up)[0]), ""
        days_s = {}
        for offices in (1, COMPARED, OFFICES):
            lab.deliver_a_day(offices)
            days_s[offices] = _ingestion_s(up)
            yield f"One more day in {offices}", *map(shown, days_s[offices])
        accounts = lab.status()["offices"].values()
        assert sum(bool(each["augmented"] and not each["problem"]) for each in accounts) == OFFICES
        page = partial(requests.get, f"{up.api.url}/bpm/", headers=up.api.headers)
        yield "The Lab page", shown(seconds(lambda: page().raise_for_status())), ""
        yield "`bpm status`", shown(seconds(partial(lab.bpm, "status", fresh=True))), ""
        yield "Peak memory of all the processes", shown(peak[0] / 2**30, "GB"), ""
        for name in ("warehouse", "mlflow", "airflow"):
            size = lab.value("SELECT pg_database_size(:name)", name=name)
            yield f"The database `{name}`", shown(size / 2**20, "MB"), ""
    for name in ("archive", "mlflow", "reports"):
        size = sum(file.stat().st_size for file in (lab.root / name).rglob("*"))
        yield f"The folder `{name}`", shown(size / 2**20, "MB"), ""
    yield from COMPARISON
    job = f"One more day in {COMPARED} offices, against 0.1.0, extrapolated from {OF_THE_RELEASE}"
    yield faster(job, sum(days_s[COMPARED]), release_s, 10)


@contextmanager
def _running(up: Up) -> Iterator[Up]:
    try:
        yield up
    finally:
        up.process.terminate()
        up.process.communicate()


def _ingestion_s(up: Up) -> tuple[float, float]:
    earlier = len(up.api.runs("bpm_augment"))
    up.api("dags/bpm_ingest/dagRuns", logical_date=None)
    return _finished_s(up, earlier)


def _finished_s(up: Up, earlier: int = 0) -> tuple[float, float]:
    """How long the latest ingestion took, and the runs that it woke, after so many earlier ones."""
    up.rest(PATIENCE_S, pause_s=5)
    ingestion, augments = up.api.runs("bpm_ingest")[0], up.api.runs("bpm_augment")[::-1][earlier:]
    assert {run["state"] for run in (ingestion, *augments)} == {"success"}
    return ingestion["duration"], sum(run["duration"] for run in augments)


def _watch_memory(up: Up, peak: list[float]) -> None:
    """Shared pages count once. PostgreSQL's processes are those that have the lab's folder open."""
    while up.process.returncode is None:
        with suppress(psutil.Error):
            servers = [p for p in psutil.process_iter(["cwd"]) if _is_in(p, up.lab.root)]
            used = sum(each.memory_full_info().pss for each in {*up.family(), *servers})
            peak[0] = max(peak[0], used)
        time.sleep(20)


def _is_in(process: psutil.Process, folder: Path) -> bool:
    return Path(process.info["cwd"] or "/").is_relative_to(folder)
