import numpy as np
import pytest

from bpm_tasks._util.times import DAY_MS, HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.events.daylight import work_area_lux
from bpm_tasks.sensors.events.states import StateChannel, timeline
from tests.sensors.inference.rooms import simulate_room

TIMES_MS = np.arange(0, 6 * DAY_MS, MINUTE_MS)
DAY, HOUR = TIMES_MS // DAY_MS, TIMES_MS % DAY_MS / HOUR_MS
IS_LIT = (HOUR >= 9) & (HOUR < 17)
LEVELS_LUX = np.array([600, 200, 400, 600, 200, 550])[DAY]


def last_days_daylight_lux(lux, hours):
    light = timeline(StateChannel(TIMES_MS, IS_LIT, TIMES_MS[[0, -1]]))
    return work_area_lux(5 * DAY_MS + np.array(hours) * HOUR_MS, light, TIMES_MS, lux).tolist()


def test_the_level_of_this_switch_on_is_taken_off():
    assert last_days_daylight_lux(100.0 + IS_LIT * LEVELS_LUX, [12]) == [100]


def test_a_dimmer_is_followed_when_it_is_turned_while_lit():
    lamp_lux = np.where((DAY == 5) & (HOUR >= 13), 250, LEVELS_LUX)
    assert last_days_daylight_lux(400.0 + IS_LIT * lamp_lux, [12, 15]) == [400, 400]


def test_blinds_that_open_with_a_lamp_of_one_level_are_daylight():
    daylight_lux = np.where((DAY == 5) & IS_LIT, 350.0, 100.0)
    assert last_days_daylight_lux(daylight_lux + IS_LIT * 400, [12]) == [350]


def test_a_lamp_that_warms_up_is_measured_warm():
    lamp_lux = np.interp(HOUR, [9, 9.2], [250, 400])
    assert last_days_daylight_lux(100 + IS_LIT * lamp_lux, [12]) == [100]


@pytest.mark.parametrize(("lamp", "most"), [("one level", 0.01), ("dimmer", 0.15)])
def test_few_events_of_simulated_offices_are_over_100_lux_wrong(lamp, most):
    rooms = (simulate_room(seed, sky="calm", lamp=lamp, lamp_lux=500) for seed in range(6000, 6004))
    errors_lux = np.concatenate([room.share_errors_lux() for room in rooms])
    assert len(errors_lux) > 100
    assert (errors_lux > 100).mean() <= most
