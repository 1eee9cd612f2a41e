from datetime import datetime, timedelta

import numpy as np
import pytest

from bpm_tasks.demo import habits
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.scaffold import office_table
from tests.labs import u12, ux90

MONDAY = datetime(2016, 10, 17)
HOURS = np.arange(0, 72, 0.1)
DAYLIGHT = 4 + 600 * np.maximum(0, -np.cos(HOURS / 24 * 2 * np.pi))
AT_WORK = [(9, 12), (13, 17)]


def state_file(serial, light=AT_WORK, occupancy=AT_WORK):
    """Three days on which each channel is on between the same hours."""
    hours = {day + hour for day in (0, 24, 48) for span in (*light, *occupancy) for hour in span}
    rows = [
        (
            MONDAY + timedelta(hours=hour),
            *(any(a <= hour % 24 < b for a, b in spans) for spans in (light, occupancy)),
        )
        for hour in sorted({0, 72, *hours})
    ]
    return ux90(rows, serial)


@pytest.fixture
def check(lab):
    """Loads a healthy office with some files replaced. Returns findings and scored events."""
    lab.append(office_table("room", [("1", "door"), ("2", "desk"), ("3", "desk")], None))

    def check(lux=None, door=None, desk=None):
        lamp = np.any([(a <= HOURS % 24) & (b > HOURS % 24) for a, b in AT_WORK], axis=0)
        lab.drop("lux.csv", u12(DAYLIGHT + 400 * lamp if lux is None else lux, MONDAY, 360, "3"))
        lab.drop("door.csv", door or state_file("1"))
        lab.drop("desk.csv", desk or state_file("2"))
        assert not lab.ingest().rejected
        found = lab.rows("SELECT DISTINCT finding FROM findings WHERE finding <> 'quiet'")
        return {finding for (finding,) in found}, lab.value("SELECT count(*) FROM scored_events")

    return check


def test_a_healthy_office_has_no_findings(check):
    assert check() == (set(), 12)


def test_a_door_sensor_that_sees_only_passages_is_healthy(check):
    passages = [(9, 9.02), (11.98, 12), (13, 13.02), (16.98, 17)]
    assert check(door=state_file("1", occupancy=passages)) == (set(), 12)


def test_with_no_sensor_that_sees_the_desk_passages_are_not_scored(check):
    passages = [(hour, hour + 1 / 64) for hour in (9, 12, 13, 17)]
    files = {
        "door": state_file("1", occupancy=passages),
        "desk": state_file("2", occupancy=passages),
    }
    assert check(**files) == ({"only_passages"}, 0)


@pytest.mark.parametrize(
    ("finding", "files"),
    [
        ("stuck", {"lux": np.full(len(HOURS), 43.4)}),
        ("stuck", {"lux": 2000 + DAYLIGHT}),
        ("disagreement", {"door": state_file("1", occupancy=[])}),
        ("follows_sun", {"door": state_file("1", light=[(6.5, 18)])}),
    ],
)
def test_a_failed_stretch_is_found_and_not_scored(check, finding, files):
    assert check(**files) == ({finding}, 0)


def test_a_lamp_whose_occupant_the_motion_sensors_missed_does_not_follow_the_sun(check):
    spans = [(5, 5.5), *AT_WORK]
    lamp = np.any([(a <= HOURS % 24) & (b > HOURS % 24) for a, b in spans], axis=0)
    states = {place: state_file(serial, spans) for serial, place in [("1", "door"), ("2", "desk")]}
    assert check(lux=4 + 40 * lamp, **states) == (set(), 12)


def test_a_saturated_desk_sensor_holds_back_those_hours_alone(check):
    assert check(lux=np.where((HOURS > 36) & (HOURS < 37.5), 32280.1, DAYLIGHT)) == (
        {"saturated"},
        10,
    )


def test_a_motion_sensor_that_never_rests_is_stuck(check):
    assert "stuck" in check(desk=state_file("2", occupancy=[(0, 24)]))[0]


def test_gaps_and_quiet_loggers_are_shown(desk):
    for day in (20, 22):
        desk.drop(f"{day}.csv", u12(range(2000), datetime(2016, 10, day)))
    desk.ingest()
    shown = desk.bpm("status").stdout
    assert "has a gap from 2016-10-20 02:46 to 2016-10-22 00:00" in shown
    assert "quiet since 2016-10-22 02:46" in shown
    desk.edit('"desk"', '"desk", until = 2016-10-22')
    desk.ingest()
    assert "quiet" not in desk.bpm("status").stdout


@pytest.mark.parametrize("occupant", [habits.follows_hunt, habits.prefers_daylight])
def test_no_event_of_a_sound_simulated_office_is_held_back(lab, occupant):
    office = simulate_office(days=60, interval_s=60, habits=occupant, seed=11)
    office.write_exports(lab.inbox, download_every_h=240)
    lab.add_office("room", office, None)
    lab.ingest()
    assert lab.rows("SELECT * FROM findings WHERE holds_back") == []
