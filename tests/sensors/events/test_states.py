import numpy as np
import pytest

from bpm_tasks.sensors.events.states import (
    OFF,
    ON,
    UNKNOWN,
    StateChannel,
    any_on,
    hourly,
    timeline,
    without_flicker,
)


def logged(rows, spans, timeout_s=0):
    """A timeline from (second, value) rows and (first, last) seconds."""
    rows = np.array(rows, dtype=np.int64).reshape(-1, 2)
    spans_ms = np.array(spans, dtype=np.int64).reshape(-1, 2) * 1000
    return timeline(StateChannel(rows[:, 0] * 1000, rows[:, 1], spans_ms), timeout_s)


def stretches(line):
    return list(zip(line.starts_ms / 1000, line.states, line.observed, strict=True))


def random_recording(rng, length_s):
    spans = np.sort(rng.integers(0, length_s, (rng.integers(0, 4), 2)), axis=1)
    times = np.unique(rng.integers(0, length_s, 30))
    return np.column_stack([times, rng.integers(0, 2, len(times))]), spans


def state_each_second(rows, spans, length_s):
    values, state, states = dict(rows.tolist()), UNKNOWN, []
    for second in range(length_s):
        recording = any(first <= second < last for first, last in spans.tolist())
        state = values.get(second, state) if recording else UNKNOWN
        states.append(state)
    return np.array(states)


def test_a_restated_value_is_no_change():
    line = logged([(0, 0), (10, 0), (20, 1), (30, 1)], [(0, 30)])
    assert stretches(line) == [(0, OFF, False), (20, ON, True), (30, UNKNOWN, False)]


def test_overlapping_and_touching_downloads_are_one_recording():
    line = logged([(0, 1), (70, 0)], [(60, 90), (0, 40), (10, 20), (30, 60)])
    assert stretches(line) == [(0, ON, False), (70, OFF, True), (90, UNKNOWN, False)]


def test_after_a_gap_the_state_is_unknown_until_the_first_value():
    line = logged([(0, 1), (55, 0)], [(0, 20), (50, 90)])
    assert line.state_at(np.array([-1, 19, 20, 54, 55]) * 1000).tolist() == [-1, 1, -1, -1, 0]
    assert not line.observed.any()


def test_of_two_rows_at_one_time_the_last_holds():
    line = logged([(0, 0), (10, 1), (10, 0)], [(0, 20)])
    assert stretches(line) == [(0, OFF, False), (20, UNKNOWN, False)]


def test_a_timeout_moves_switches_off_but_not_before_their_switch_on():
    line = logged([(0, 0), (100, 1), (400, 0), (500, 1), (530, 0)], [(0, 900)], timeout_s=60)
    assert line.starts_ms.tolist() == [0, 100_000, 340_000, 500_000, 500_001, 900_000]


def test_a_timeout_that_reaches_before_the_recording_is_no_observed_change():
    assert not logged([(0, 1), (30, 0)], [(0, 900)], timeout_s=60).observed.any()


def test_any_on_follows_whichever_channel_is_on():
    door = logged([(0, 0), (10, 1), (30, 0)], [(0, 90)])
    desk = logged([(0, 0), (20, 1), (50, 0)], [(0, 90)])
    assert stretches(any_on([door, desk]))[1:3] == [(10, ON, True), (50, OFF, True)]


def test_coverage_starting_or_ending_is_no_switch():
    combined = any_on([logged([(0, 0)], [(0, 90)]), logged([(20, 1)], [(20, 50)])])
    assert combined.states.tolist() == [OFF, ON, OFF, UNKNOWN]
    assert not combined.observed.any()
    assert hourly(combined).switch_ons.tolist() == [0]


@pytest.mark.parametrize("nothing", [any_on([]), logged([], []), logged([], [(0, 9)])])
def test_no_data_is_unknown_throughout(nothing):
    assert nothing.state_at(np.array([0, 5])).tolist() == [UNKNOWN, UNKNOWN]
    assert [len(column) for column in hourly(without_flicker(nothing))] == [0, 0, 0, 0]


def test_flicker_is_dropped_and_a_stuttering_switch_counts_once():
    rows = [(0, 0), (50, 1), (53, 0), (100, 1), (101, 0), (103, 1)]
    line = without_flicker(logged(rows, [(0, 200)]))
    assert stretches(line) == [(0, OFF, False), (103, ON, True), (200, UNKNOWN, False)]


def test_hourly_skips_unknown_hours():
    rows = [(1800, 0), (3000, 1), (4000, 0), (18000, 1)]
    hours = hourly(logged(rows, [(1800, 7200), (18000, 18060)]))
    assert (hours.hour_start_ms // 3_600_000).tolist() == [0, 1, 5]
    assert hours.known_s.tolist() == [1800, 3600, 60]
    assert hours.on_s.tolist() == [600, 400, 60]
    assert hours.switch_ons.tolist() == [1, 0, 0]


@pytest.mark.parametrize("seed", range(15))
def test_timelines_and_hours_agree_with_a_count_of_every_second(seed):
    rng, length_s = np.random.default_rng(seed), 3 * 3600
    recordings = [random_recording(rng, length_s) for _ in range(2)]
    expected = np.max([state_each_second(*each, length_s) for each in recordings], axis=0)

    combined = any_on([logged(*each) for each in recordings])

    assert np.array_equal(combined.state_at(np.arange(length_s) * 1000), expected)
    by_hour = expected.reshape(-1, 3600)
    by_hour = by_hour[(by_hour != UNKNOWN).any(axis=1)]
    assert hourly(combined).known_s == pytest.approx((by_hour != UNKNOWN).sum(axis=1))
    assert hourly(combined).on_s == pytest.approx((by_hour == ON).sum(axis=1))
