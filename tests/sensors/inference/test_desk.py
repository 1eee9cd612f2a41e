"""The inference on arrays. `benchmarks/inference.py` measures it over many more rooms."""

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.states import OFF, ON, UNKNOWN, StateChannel, timeline
from bpm_tasks.sensors.inference.desk import WEEK_MS, Stretch, infer_week
from bpm_tasks.sensors.inference.hmm import posterior
from bpm_tasks.sensors.inference.office import InferredLamp, known_stretches
from bpm_tasks.sensors.inference.trace import Trace, by_minute
from tests.sensors.inference.rooms import infer, known_and_wrong, simulate_room

SEEDS = range(6000, 6004)
MINUTES_MS = np.arange(0, WEEK_MS, MINUTE_MS)
IS_WORKING = np.isin(MINUTES_MS // HOUR_MS % 24, range(9, 17))


def judged(**options):
    rooms = [simulate_room(seed, **options) for seed in SEEDS]
    return np.transpose([known_and_wrong(infer(r.readings), r.times_ms, r.is_lit) for r in rooms])


def week_of(lux, times_ms=MINUTES_MS, failed_ms=()):
    readings = Trace(times_ms, np.asarray(lux, float))
    return infer_week(0, by_minute(readings), readings, failed_ms)


@pytest.mark.parametrize("interval_s", [5, 60])
def test_under_passing_clouds_the_lamp_is_mostly_known_and_seldom_wrong(interval_s):
    known, wrong = judged(interval_s=interval_s)
    assert known.mean() >= 0.85
    assert wrong.mean() <= 0.02


@pytest.mark.parametrize("lamp", ["three levels", "dimmer"])
def test_every_level_of_a_windowless_rooms_lamp_is_lit(lamp):
    known, wrong = judged(sky="windowless", lamp=lamp, days=14)
    assert known.mean() >= 0.95
    assert wrong.max() <= 0.01


def test_no_lamp_is_made_up_from_clouds():
    for seed in SEEDS:
        room = simulate_room(seed, days=14, lamp_lux=0)
        assert (infer(room.readings).state_at(room.times_ms) == ON).mean() <= 0.02


def test_a_switch_is_timed_by_the_readings_and_not_by_the_minute():
    times_ms = np.arange(0, WEEK_MS, 5000)
    is_lit = (times_ms % DAY_MS >= 9 * HOUR_MS + 20_000) & (times_ms % DAY_MS < 17 * HOUR_MS)
    lit = [each for each in week_of(300 * is_lit, times_ms) if each.verdict == "on"]
    assert lit == [
        Stretch(day_ms + 9 * HOUR_MS + 17_500, day_ms + 17 * HOUR_MS - 2500, "on", 2500)
        for day_ms in range(0, WEEK_MS, DAY_MS)
    ]


@pytest.mark.parametrize(
    ("lux", "every", "why"),
    [
        (2200 + 300 * IS_WORKING, 1, "never_dark"),
        (0 * IS_WORKING, 1, "no_lamp"),
        (-500 * np.cos(2 * np.pi * MINUTES_MS / DAY_MS).clip(max=0), 1, "no_lamp"),
        (300 * IS_WORKING, 60, "too_seldom"),
    ],
)
def test_without_evidence_the_state_is_unknown_for_a_reason(lux, every, why):
    assert [each.verdict for each in week_of(lux[::every], MINUTES_MS[::every])] == [why]


@pytest.mark.parametrize("count", [0, 1, 2, 3, 7])
def test_a_few_readings_give_no_state(count):
    stretches = week_of(np.full(count, 50), MINUTES_MS[:count])
    assert {each.verdict for each in stretches} <= {"no_lamp"}


def test_nothing_is_inferred_across_a_silence_or_in_a_failed_stretch():
    is_read = MINUTES_MS // HOUR_MS != 12
    failed_ms = DAY_MS + 12 * HOUR_MS, DAY_MS + 20 * HOUR_MS
    stretches = week_of(300 * IS_WORKING[is_read], MINUTES_MS[is_read], [failed_ms])
    at_ms = np.array([11, 12.5, 14, 35, 37, 43, 45]) * HOUR_MS
    found = InferredLamp.of([stretches]).timeline.state_at(at_ms)
    assert found.tolist() == [ON, UNKNOWN, ON, ON, UNKNOWN, UNKNOWN, OFF]
    assert [each.verdict for each in stretches].count("failed_check") == 1


def test_with_fixed_transitions_the_forward_backward_pass_is_hmmlearns():
    rng, model = np.random.default_rng(0), CategoricalHMM(3)
    model.startprob_, model.transmat_ = rng.dirichlet([1] * 3), rng.dirichlet([1] * 3, 3)
    model.emissionprob_, seen = rng.dirichlet([1] * 4, 3), rng.integers(4, size=2000)
    ours = posterior(model.startprob_, [model.transmat_] * 1999, model.emissionprob_.T[seen])
    np.testing.assert_allclose(ours, model.predict_proba(seen[:, None]))


def test_the_measured_state_wins_and_the_inferred_one_fills_its_gaps():
    measured = timeline(StateChannel(np.array([2 * HOUR_MS]), [0], np.array([2, 4]) * HOUR_MS))
    inferred = InferredLamp.of([[Stretch(0, 6 * HOUR_MS, "on")]]).timeline
    assert list(known_stretches(measured, inferred)) == [
        (0, 2 * HOUR_MS, True, True),
        (2 * HOUR_MS, 4 * HOUR_MS, False, False),
        (4 * HOUR_MS, 6 * HOUR_MS, True, True),
    ]


@pytest.mark.parametrize(
    ("blur_min", "event_min", "switch_min"), [(7, 55, 55), (7, 52, 60), (1, 59.5, 60)]
)
def test_a_switch_belongs_to_an_event_between_the_same_two_distant_readings(
    blur_min, event_min, switch_min
):
    desk = [Stretch(0, HOUR_MS, "off"), Stretch(HOUR_MS, DAY_MS, "on", blur_min * MINUTE_MS)]
    timed = InferredLamp.of([desk]).timed_by(np.array([event_min * MINUTE_MS], np.int64))
    assert timed.starts_ms.tolist() == [0, switch_min * MINUTE_MS, DAY_MS]


def test_a_street_lamp_is_not_taken_for_the_rooms():
    known, wrong = judged(sky="street lamp")
    assert known.mean() > 0.75
    assert wrong.mean() <= 0.02
