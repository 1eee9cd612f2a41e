import numpy as np
import pytest

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.daylight import (
    LOOK_AHEAD_MS,
    LOOK_BACK_MS,
    outdoor_level,
    outdoor_lux,
    work_area_lux,
)
from bpm_tasks.sensors.events.states import StateChannel, any_on, timeline

LAMP_LUX = 400
HOURS_MS = np.arange(1, 11) * 2 * HOUR_MS


def light(switches_ms, last_ms=DAY_MS):
    times_ms = np.concatenate([[0], switches_ms]).astype(np.int64)
    return timeline(StateChannel(times_ms, np.arange(len(times_ms)) % 2, np.array([[0, last_ms]])))


def desk(switches_ms, daylight_lux=100.0, interval_s=5, skew_s=0, last_ms=DAY_MS):
    times_ms = np.arange(0, last_ms, interval_s * 1000)
    lit = np.searchsorted(switches_ms, times_ms + skew_s * 1000, side="right") % 2
    return times_ms, daylight_lux + LAMP_LUX * lit


@pytest.mark.parametrize("interval_s", [5, 60, 900])
@pytest.mark.parametrize("skew_s", [-150, 0, 150])
@pytest.mark.parametrize("pressed_s", [-100, -10, 10])
def test_the_lamp_is_taken_off_whatever_the_clocks_and_sampling(interval_s, skew_s, pressed_s):
    switches_ms = HOURS_MS + pressed_s * 1000
    readings = desk(switches_ms, interval_s=interval_s, skew_s=skew_s)
    assert work_area_lux(HOURS_MS, light(switches_ms), *readings).tolist() == [100] * 10


@pytest.mark.parametrize("earlier_switches", [4, 5])
@pytest.mark.parametrize("skew_s", [-150, 150])
def test_the_decision_does_not_change_the_result(earlier_switches, skew_s):
    event_ms = HOURS_MS[7:8]
    daylight_lux = 300 + np.random.default_rng(0).normal(0, 1, DAY_MS // 5000).cumsum()
    results = set()
    for pressed_ms in [[], event_ms - 25_000, event_ms + 25_000]:
        switches_ms = np.concatenate([HOURS_MS[:earlier_switches], pressed_ms])
        readings = desk(switches_ms, daylight_lux, skew_s=skew_s)
        results.add(work_area_lux(event_ms, light(switches_ms), *readings).item())
    assert len(results) == 1
    assert results.pop() > 0


def test_a_cloud_at_one_switch_does_not_spoil_the_lamps_share():
    times_ms, lux = desk(HOURS_MS)
    lux[(times_ms >= HOURS_MS[2]) & (times_ms < HOURS_MS[2] + HOUR_MS)] += 900
    assert work_area_lux(HOURS_MS[-1:], light(HOURS_MS), times_ms, lux).tolist() == [100]


def test_daylight_is_never_negative():
    times_ms, lux = desk(HOURS_MS, daylight_lux=0.0)
    lux[times_ms > HOURS_MS[-2]] *= 0.9
    assert work_area_lux(HOURS_MS[-1:], light(HOURS_MS), times_ms, lux).tolist() == [0]


def test_flicker_just_before_an_event_is_outvoted():
    for before_ms in range(150_000, 260_000, 5000):
        flicker_ms = HOURS_MS[0] - before_ms + np.array([0, 8000])
        assert work_area_lux(HOURS_MS[:1], light(flicker_ms), *desk(flicker_ms)).tolist() == [100]


def test_no_reading_is_carried_across_a_long_gap():
    times_ms, lux = desk([])
    kept = (times_ms < HOUR_MS) | (times_ms > HOURS_MS[0] - MINUTE_MS)
    readings = times_ms[kept], lux[kept]
    np.testing.assert_equal(work_area_lux(HOURS_MS[:2], light([]), *readings), [np.nan, 100])
    np.testing.assert_equal(outdoor_lux(HOURS_MS[:2], *readings), [np.nan, 100])


@pytest.mark.parametrize("lamp", [any_on([]), light([1])], ids=["unknown", "always on"])
def test_a_lamp_whose_share_cannot_be_known_gives_nan(lamp):
    assert np.isnan(work_area_lux(HOURS_MS, lamp, *desk([1]))).all()


def test_no_readings_give_nan_and_no_events_give_nothing():
    none_ms = np.empty(0, dtype=np.int64)
    assert np.isnan(work_area_lux(HOURS_MS, light(HOURS_MS), none_ms, np.empty(0))).all()
    assert np.isnan(outdoor_lux(HOURS_MS, none_ms, np.empty(0))).all()
    assert len(work_area_lux(none_ms, light(HOURS_MS), *desk(HOURS_MS))) == 0


def test_outdoor_levels():
    levels = outdoor_level([999, 1000, 5000, 5001, np.nan])
    assert levels.tolist() == ["dark", "normal", "normal", "bright", None]
    assert outdoor_level([50, 500], dark_lux=10, bright_lux=100).tolist() == ["normal", "bright"]


@pytest.mark.parametrize("seed", range(12))
def test_a_result_depends_only_on_the_readings_in_its_window(seed):
    rng, last_ms = np.random.default_rng(seed), 20 * DAY_MS
    switches_ms = np.unique(rng.integers(1, last_ms, rng.choice([8, 40, 300])))
    times_ms, lux = desk(switches_ms, interval_s=rng.choice([20, 60, 900]), last_ms=last_ms)
    lux = lux + rng.uniform(0, 200, len(lux))
    kept = ~np.isin(times_ms // HOUR_MS, rng.integers(0, 480, 40))
    times_ms, lux, lamp = times_ms[kept], lux[kept], light(switches_ms, last_ms)
    # The hard cases have a switch right at an edge of their window.
    edges_ms = rng.choice(switches_ms, 45) + np.repeat([LOOK_BACK_MS, 0, -LOOK_AHEAD_MS], 15)
    events_ms = np.sort(edges_ms + rng.integers(-10 * MINUTE_MS, 10 * MINUTE_MS, 45))

    whole = work_area_lux(events_ms, lamp, times_ms, lux), outdoor_lux(events_ms, times_ms, lux)

    assert np.isfinite(whole[0]).sum() > 10
    for event_ms, *expected in zip(events_ms[:, None], *whole, strict=True):
        near = (times_ms > event_ms - LOOK_BACK_MS) & (times_ms < event_ms + LOOK_AHEAD_MS)
        readings = times_ms[near], lux[near]
        local = [*work_area_lux(event_ms, lamp, *readings), *outdoor_lux(event_ms, *readings)]
        np.testing.assert_equal(local, expected)
