"""How often each logger mishap is caught, and how often a sound office is doubted."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.timing import Rows
from tests.labs import TestLab
from tests.sensors.checks import mishaps
from tests.sensors.checks.mishaps import LATER_DAY, findings, load, office_of, right_and_wrong

SEEDS = range(200, 220)  # The checks were made on lower ones.
SOUND_SEEDS = range(200, 300)

MISHAPS = {
    "none": (None, lambda office: office),
    "always off": ("light_threshold", partial(mishaps.wrong_threshold, says_on=False)),
    "always on, from day 6": (
        "light_threshold",
        partial(mishaps.wrong_threshold, says_on=True, since_day=LATER_DAY),
    ),
    **{
        f"clock {minutes:+} min" + f", from day {day}" * bool(day): (
            "clock",
            partial(mishaps.wrong_clock, minutes=minutes, since_day=day),
        )
        for minutes, day in [(5, 0), (-5, LATER_DAY), (60, LATER_DAY), (-720, 0), (720, LATER_DAY)]
    },
    "covered for a week": ("covered", partial(mishaps.covered, since_day=3.4, until_day=10.5)),
    "a cleaner": (None, mishaps.with_cleaner),
    "a time-out of 120 s": (None, partial(mishaps.with_timeout, timeout_s=120)),
}


def measure(scratch: Path) -> Rows:
    def loaded(offices: dict) -> TestLab:
        shutil.rmtree(scratch / "lab", ignore_errors=True)
        lab = TestLab(scratch / "lab")
        for name, office in offices.items():
            load(lab, name, office)
        return lab

    yield "mishap", "offices with the right finding", "scored events", "wrong ones"
    yield ("---",) * 4
    sound = {f"room-{seed}": office_of(seed) for seed in SEEDS}
    for label, (finding, mishap) in MISHAPS.items():
        offices = {name: mishap(office) for name, office in sound.items()}
        with loaded(offices).server_kept_up() as lab:
            lab.ingest()
            found = sum(findings(lab, name) - {"gap"} == {finding} - {None} for name in offices)
            counts = [right_and_wrong(lab, name, office) for name, office in offices.items()]
        right, wrong = map(sum, zip(*counts, strict=True))
        yield label, f"{found} of {len(offices)}", str(right + wrong), str(wrong)
    offices = {f"room-{seed}": mishaps.sound_but_rough(seed) for seed in SOUND_SEEDS}
    with loaded(offices).server_kept_up() as lab:
        lab.ingest()
        doubted = {name: found for name in offices if (found := findings(lab, name))}
    yield (
        "none, under rough daylight",
        f"{len(offices) - len(doubted)} of {len(offices)}",
        "",
        str(doubted or ""),
    )
