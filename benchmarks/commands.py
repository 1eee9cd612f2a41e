"""Every command as a whole process, on small and large inputs."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np

import bpm_tasks
from benchmarks.timing import Rows, medians, seconds, shown
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import FACTORS
from tests import commands
from tests.exports.writer import DIALECTS, regular_times, write_export
from tests.labs import TestLab, copy_of_shared
from tests.shared import SHARED

FULL_LOGGER = 43_000
READING_CALLS = "account", "readings", "events", "scores", "curves"
OFFICE = "simulated-office"
bpm = partial(commands.bpm, fresh=True)  # So that the imports are timed too.


def _calls(folder: Path) -> Rows:
    entry = {"occupied": True, "leave": "none", "work_area_lux": 90}
    with bpm_tasks.open_lab(folder) as lab:
        calls = {name: partial(getattr(lab, name), OFFICE) for name in READING_CALLS}
        for name, call in (calls | {"predict": partial(lab.predict, OFFICE, entry)}).items():
            yield f"`lab.{name}`, in Python", shown(*medians(partial(seconds, call), repeats=3))


def measure(scratch: Path) -> Rows:
    def once(job: str, *words: object) -> tuple[str, str]:
        return job, shown(seconds(partial(bpm, *words)))

    def often(job: str, *words: object) -> tuple[str, str]:
        return job, shown(*medians(partial(seconds, partial(bpm, *words)), repeats=3))

    yield from [("command", "time"), ("---", "---")]
    yield often("`--help`", "--help")
    yield once("`init`", "init", scratch / "new")
    yield once("`design`", "design", scratch / "design.csv")
    rng = np.random.default_rng(24)
    lux, reads = rng.lognormal(5, 1.5, FULL_LOGGER).clip(4, 32_000).round(1), {}
    for name, dialect in DIALECTS.items():
        (scratch / name).write_bytes(write_export(regular_times(FULL_LOGGER), lux, dialect))
        reads[name] = seconds(partial(bpm, "read", scratch / name, "--timezone", "America/Chicago"))
    yield "`read`, a full logger as xlsx", shown(reads.pop("workbook"))
    yield (
        f"`read`, a full logger in the slowest of {len(reads)} text dialects",
        shown(max(reads.values())),
    )

    lab = "--lab", scratch / "demo"
    yield once("`demo`", "demo", *lab)
    yield often("`run`, idle", "run", *lab)
    yield often("`ingest`, idle", "ingest", *lab)
    yield often("`status`", "status", *lab)
    yield often("`sql`, a count of the events", "sql", "SELECT count(*) FROM events", *lab)
    yield once("`sql`, all 1.2 million readings", "sql", "SELECT * FROM readings", *lab)
    yield often("`predict`, one context", "predict", OFFICE, "--lux", 90, *lab)
    Contexts.at_random(FACTORS, rng.uniform(0, 900, 1_000_000).round(1), rng).to_frame().to_csv(
        scratch / "c.csv", index=False
    )
    yield once("`predict`, a million rows", "predict", OFFICE, scratch / "c.csv", *lab)
    np.savetxt(
        scratch / "daylight.csv", np.maximum(0, -700 * np.cos(np.arange(8760) * np.pi / 12)), "%.1f"
    )
    year = (
        "--daylight",
        scratch / "daylight.csv",
        "--watts",
        120,
        "--seed",
        1,
        "--out",
        scratch / "year",
    )
    yield often("`simulate`", "simulate", OFFICE, *year, *lab)
    yield once("`learning-curve`", "learning-curve", OFFICE, *lab)
    yield once(
        "`export`, once that curve is drawn", "export", OFFICE, "--out", scratch / "paper", *lab
    )
    yield from _calls(scratch / "demo")
    yield once("`promote`", "promote", OFFICE, 9, *lab)
    yield once("`rollback`", "rollback", OFFICE, *lab)
    yield once("`unpin`", "unpin", OFFICE, *lab)
    yield once("`pin`", "pin", OFFICE, *lab)
    yield often("`exec true`", "exec", *lab, "true")
    yield once("`withdraw`", "withdraw", min((scratch / "demo/inbox").glob("*0003*")).name, *lab)
    yield once("`rebuild`", "rebuild", *lab)
    yield once("`backup`", "backup", scratch / "backup.zip", *lab)
    yield once("`restore`", "restore", scratch / "backup.zip", scratch / "restored")

    small = TestLab(scratch / "small")
    office = simulate_office(days=20, seed=25)
    count = len(office.write_exports(small.inbox, download_every_h=2))
    small.add_office("room", office, None)
    yield once(f"`ingest`, {count} small files into a new lab", "ingest", "--lab", small.root)
    books = TestLab(scratch / "books")
    for number in range(10):
        book = write_export(regular_times(FULL_LOGGER), lux + number, DIALECTS["workbook"])
        books.drop(f"{number}.xlsx", book)
    yield once("`ingest`, 10 full loggers as xlsx into a new lab", "ingest", "--lab", books.root)
    if SHARED.is_dir():
        for name, command in (("berkeley", "ingest"), ("mons", "run")):
            real = copy_of_shared(SHARED / "labs" / name, scratch / name)
            yield once(f"`{command}`, the real lab {name}, from new", command, "--lab", real.root)
            shutil.rmtree(real.root)
