"""The lamp's state from illuminance alone, in simulated rooms and in real ones."""

import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.timing import Rows, verdict
from bpm_tasks._util.times import DAY_MS, HOUR_MS
from bpm_tasks.pipeline import stages
from bpm_tasks.sensors.events import daylight, states
from bpm_tasks.sensors.events.lamp import LampSteps
from bpm_tasks.sensors.inference.trace import Trace
from tests.labs import TestLab, copy_of_shared
from tests.sensors.inference.occupants import add_twins, brier_scores
from tests.sensors.inference.real_rooms import LIT_ABOVE_LUX, desk_readings, stored_lamp
from tests.sensors.inference.rooms import infer, known_and_wrong, simulate_room
from tests.shared import SHARED

SEEDS = range(5000, 5020)  # The method was made on lower ones.
LEAST_KNOWN, MOST_WRONG, MOST_BRIER_GAP = 0.85, 0.02, 0.01

# Each differs in this way from a lamp of one level, under passing clouds, read every minute.
ROOMS = [
    *({"interval_s": each} for each in (5, 60, 300, 900)),
    *({"sky": each} for each in ("calm", "windowless", "sun patch", "sharp clouds", "restless")),
    *({"sky": each} for each in ("blinds", "blackout blinds", "street lamp")),
    *({"lamp": each} for each in ("warms up", "three levels", "dimmer")),
    *({"sensor": each} for each in ("noisy", "coarse", "averaging", "on change", "shaded")),
    {"lamp_lux": 40},
    # The method was not made on rooms of these kinds.
    {"sky": "louvres"},
    *({"lamp": each} for each in ("fades in", "daylight-linked")),
]
SHARE_ROOMS = [
    (sky, lamp)
    for sky in ("calm", "passing clouds")
    for lamp in ("one level", "three levels", "dimmer", "dimmer, turned while lit")
] + [("blinds", "one level"), ("blackout blinds", "one level"), ("blinds", "dimmer")]
STATES_HEADING = [
    ("room", "known", "least", "wrong", "most", "of lit time, called off", "meet both targets"),
    ("---",) * 7,
]
ARGUS_LAB = """
[tables.argus]
files = "argus-*.csv"
time = "time_stamp"
sensor = "entity"
value = "new_status"
timezone = "UTC"

[offices.home]
loggers = [
  { table = "argus", sensor = "SENSOR", quantity = "illuminance", place = "desk" },
  { table = "argus", sensor = "ceilingLamp", quantity = "light_state", place = "desk" },
  { table = "argus", sensor = "deskLamp", quantity = "light_state", place = "desk" },
]
"""


def measure(scratch: Path) -> Rows:
    for part in (simulated_states, shares, real_states, argus, models):
        shutil.rmtree(scratch / "lab", ignore_errors=True)
        yield from part(scratch / "lab")


def simulated_states(_: Path) -> Rows:
    yield from STATES_HEADING
    for options in ROOMS:
        rooms = (simulate_room(seed, **options) for seed in SEEDS)
        label = ", ".join(f"{key}: {value}" for key, value in options.items())
        yield label, *_summary([_judged(r.readings, r.times_ms, r.is_lit) for r in rooms])


def _judged(readings: Trace, times_ms: np.ndarray, is_lit: np.ndarray) -> tuple[float, ...]:
    light = infer(readings)
    called_off = (light.state_at(times_ms[is_lit]) == states.OFF).sum()
    return *known_and_wrong(light, times_ms, is_lit), called_off, is_lit.sum()


def _summary(judged: list[tuple[float, ...]]) -> list[str]:
    known, wrong, called_off, lit = np.array(judged).T
    shares = known.mean(), known.min(), wrong.mean(), wrong.max(), called_off.sum() / lit.sum()
    met = ((known >= LEAST_KNOWN) & (wrong <= MOST_WRONG)).sum()
    return [*(f"{share:.1%}" for share in shares), f"{met} of {len(judged)}"]


def shares(_: Path) -> Rows:
    def median_step_lux(steps: LampSteps, *_: object) -> float:
        return max(float(np.median(steps.lux)), 0) if len(steps.lux) else np.nan

    yield "sky", "lamp of 500 lux", "lit events", "over 100 lux wrong", "with the median step"
    yield ("---",) * 5
    for sky, lamp in SHARE_ROOMS:
        ours, plain = [], []
        for seed in SEEDS:
            room = simulate_room(seed, sky=sky, lamp=lamp, lamp_lux=500)
            ours.extend(room.share_errors_lux() > 100)
            with patch.object(daylight, "lamp_share_lux", median_step_lux):
                plain.extend(room.share_errors_lux() > 100)
        yield sky, lamp, str(len(ours)), f"{np.mean(ours):.1%}", f"{np.mean(plain):.1%}"


def real_states(root: Path) -> Rows:
    if not SHARED.is_dir():
        yield ("Skipped: the third-party measurements in ../shared are not there.",)
        return
    yield from [("lab", "room", "known", "lit", "wrong", "agrees, of all the time"), ("---",) * 6]
    for name in ("mons", "berkeley", "berkeley-lamps"):
        shutil.rmtree(root, ignore_errors=True)
        with copy_of_shared(SHARED / "labs" / name, root).server_kept_up() as lab:
            lab.ingest()
            offices = lab.status()["offices"]
            measured = {office: stored_lamp(lab, office, inferred=False) for office in offices}
            # A light-state channel at a window is not used, so this withholds it.
            query = "SELECT DISTINCT serial FROM readings WHERE quantity = 'light_state'"
            for (serial,) in lab.rows(query):
                lab.edit(f'"{serial}", place = "desk"', f'"{serial}", place = "window"')
            lab.ingest()
            assert lab.value("SELECT bool_and(inferred) FROM light_states")
            desks = {office: desk_readings(lab, office) for office in offices}
            for office, (times_ms, lux) in desks.items():
                found = stored_lamp(lab, office, inferred=True).state_at(times_ms)
                true = measured[office].state_at(times_ms)
                if name == "berkeley" and office in LIT_ABOVE_LUX:
                    true = lux > LIT_ABOVE_LUX[office]
                is_known, is_labelled = found != states.UNKNOWN, true != states.UNKNOWN
                figures = [is_known.mean(), (found == states.ON).mean()]
                if is_labelled.any():
                    is_right = found == true
                    figures += [
                        1 - is_right[is_known & is_labelled].mean(),
                        is_right[is_labelled].mean(),
                    ]
                yield name, office, *(f"{figure:.2%}" for figure in figures)
    yield from STATES_HEADING
    yield (
        "a simulated lamp in room 723's daylight",
        *_summary([_with_simulated_lamp(desks["sdh-723"], seed) for seed in SEEDS]),
    )


def _with_simulated_lamp(real: Trace, seed: int) -> tuple[float, ...]:
    room = simulate_room(seed, days=11)
    # The simulated occupant keeps Chicago's hours, two ahead of Berkeley's.
    shift_ms = (room.times_ms[0] // DAY_MS + 1 - real.times_ms[0] // DAY_MS) * DAY_MS - 2 * HOUR_MS
    is_lit = room.measured.state_at(real.times_ms + shift_ms) == states.ON
    lamp_lux = np.random.default_rng(seed).uniform(50, 300)
    return _judged(Trace(real.times_ms, real.lux + lamp_lux * is_lit), real.times_ms, is_lit)


def argus(root: Path) -> Rows:
    if not SHARED.is_dir():
        return
    yield "ARGUS's sensor", "measured hours", "lit", "known", "agrees, where known"
    yield ("---",) * 5
    for sensor in ("hue.lightLevel", "ipCamera.LightLevel"):
        shutil.rmtree(root, ignore_errors=True)
        lab = TestLab(root)
        for file in (SHARED / "tables").glob("argus-*.csv"):
            lab.drop(file.name, file.read_bytes())
        lab.append(ARGUS_LAB.replace("SENSOR", sensor))
        with lab.server_kept_up():
            lab.ingest()
            lamp = lab.status()["offices"]["home"]["lamp"]
            measured = stored_lamp(lab, "home", inferred=False)
        hours = lamp["measured_hours"]
        lit_hours = measured.durations_ms[measured.states == states.ON].sum() / HOUR_MS
        figures = lit_hours / hours, lamp["compared_hours"] / hours, lamp["agreement"]
        yield sensor, f"{hours:.1f}", *(f"{figure:.1%}" for figure in figures)


def models(root: Path) -> Rows:
    """Occupants are logged for 35 days under passing clouds, and judged on an unseen year."""
    lab = TestLab(root)
    for seed in SEEDS:
        add_twins(lab, seed)
    with lab.server_kept_up(), patch.object(stages, "report"):
        lab.run()
        measured, inferred = np.transpose([brier_scores(lab, seed) for seed in SEEDS])
    gaps = inferred - measured
    yield "Brier score: measured", "inferred", "mean gap", "largest", "within 0.01", "target"
    yield ("---",) * 6
    yield (
        *(f"{x:.4f}" for x in (measured.mean(), inferred.mean(), gaps.mean(), gaps.max())),
        f"{(np.abs(gaps) <= MOST_BRIER_GAP).sum()} of {len(gaps)}",
        verdict(gaps.mean(), "<=", MOST_BRIER_GAP, ".2f"),
    )
