"""The product against itself, with ten times the history."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.timing import COMPARISON, Rows, medians, peak_mb, seconds, within
from bpm_tasks.demo.downloads import Export
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.pipeline import stages
from bpm_tasks.reporting.lab_page import lab_page
from tests.commands import BIN
from tests.labs import TestLab

REPEATS = 5
LOGGERS = 4


def measure(scratch: Path) -> Rows:
    labs, peaks_mb = [], []
    for days in (365, 35):
        lab = TestLab(scratch / str(days))
        office = simulate_office(days=days + 2 * REPEATS + 8, seed=22)
        lab.add_office("room", office)
        exports = office.exports(download_every_h=24)
        for _ in range(LOGGERS * days):
            next(exports).write(lab.inbox)
        peaks_mb.append(peak_mb(BIN / "bpm", "ingest", "--lab", lab.root))
        lab.run()
        labs.append((lab, exports))

    def one_more_day(lab: TestLab, exports: Iterator[Export], whole_process: bool) -> float:
        while True:  # Until a day brings a decision: a weekend has no events.
            for _ in range(LOGGERS):
                next(exports).write(lab.inbox)
            decisions = lab.work_done()[3]
            afresh = partial(lab.bpm, "run", fresh=True)
            taken_s = seconds(afresh if whole_process else partial(_decide, lab))
            if lab.work_done()[3] > decisions:
                return taken_s

    yield from COMPARISON
    with ExitStack() as servers:
        opened = [servers.enter_context(lab.open()) for lab, _ in labs]
        assert all(each.cluster for each in opened)
        for job, whole in (("from file to decision, warm", False), ("as `bpm run`", True)):
            trials = (partial(one_more_day, *each, whole) for each in labs)
            yield within(
                f"One more day on a year against 35 days, {job}",
                *medians(*trials, repeats=REPEATS),
                1.5,
            )
        pages = (partial(seconds, partial(lab_page, each)) for each in opened)
        page_ms = (1000 * each for each in medians(*pages, repeats=21))
        yield within("The Lab page, a year against 35 days", *page_ms, 1.5, "ms")
    yield within("Peak memory of `bpm ingest`, a year against 35 days", *peaks_mb, 1.5, "MB")


def _decide(lab: TestLab) -> None:
    with lab.open() as opened:
        stages.ingest(opened)
        run = OfficeRun(opened, "room")
        training = stages.synthesize(run)
        for stage in (stages.train, stages.calibrate, stages.score, stages.promote):
            stage(run, training)
