"""After a mishap, the scored events are right, or held back with a finding that has the remedy.

`make bench ARGS=mishaps` repeats these over many seeds.
"""

import re
import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from bpm_tasks.demo.presence import Toggles
from bpm_tasks.exports import read_export
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.timeouts import measure_timeout
from tests.labs import u12
from tests.sensors.checks import mishaps
from tests.sensors.checks.mishaps import LATER_DAY, findings, load, office_of, right_and_wrong
from tests.shared import SHARED, needs_shared


@pytest.fixture(scope="module")
def office():
    return office_of(0)


def shown(lab):
    return lab.bpm("status").stdout


def test_a_wrong_light_threshold_promotes_nothing(lab, office):
    load(lab, "off", mishaps.wrong_threshold(office, says_on=False))
    load(lab, "on", later := mishaps.wrong_threshold(office_of(1), True, LATER_DAY))
    lab.ingest()
    assert (findings(lab, "off"), right_and_wrong(lab, "off", office)) == (
        {"light_threshold"},
        (0, 0),
    )
    right, wrong = right_and_wrong(lab, "on", later)
    assert (findings(lab, "on"), right > 10, wrong) == ({"light_threshold"}, True, 0)
    lab.run(offices=("off",))
    assert lab.status()["offices"]["off"]["augmented"] is None
    assert "says off throughout, while the desk shows steps of 33" in shown(lab)
    assert "Calibrate its light threshold" in shown(lab)


def test_a_lamp_that_is_seldom_used_cannot_be_on_through_dark_nights(lab):
    load(lab, "room", mishaps.wrong_threshold(office_of(0, habits=lambda _: 0), says_on=True))
    lab.ingest()
    assert (findings(lab, "room"), lab.rows("TABLE scored_events")) == ({"light_threshold"}, [])


@pytest.mark.parametrize("minutes", [5, -60, 720])
def test_a_wrong_clock_is_measured_and_its_remedy_can_be_pasted(lab, minutes):
    spans = {"always": (), "later": (LATER_DAY,), "a-while": (LATER_DAY, 2 * LATER_DAY)}
    offices = {name: office_of(seed) for seed, name in enumerate(spans)}
    for name, span in spans.items():
        load(lab, name, mishaps.wrong_clock(offices[name], minutes, *span))
    lab.ingest()
    for name, office in offices.items():
        right, wrong = right_and_wrong(lab, name, office)
        assert (findings(lab, name) - {"gap"}, wrong, right > 0) == ({"clock"}, 0, name != "always")
    for name, office in offices.items():
        assert mishaps.paste_clock_remedy(lab, name, office) == pytest.approx(60 * minutes, abs=45)
    lab.ingest()
    for name, office in offices.items():
        assert findings(lab, name) == set()
        assert right_and_wrong(lab, name, office) == (len(office.events), 0)


def test_a_covered_sensor_spoils_neither_its_days_nor_the_lamps_share_after_them(lab, office):
    load(lab, "room", mishaps.covered(office, 3.4, 10.5))
    lab.ingest()
    right, wrong = right_and_wrong(lab, "room", office)
    assert (findings(lab, "room"), wrong) == ({"covered"}, 0)
    assert right > 0.4 * len(office.events)
    assert "Uncover it" in shown(lab)


def test_a_state_file_exported_again_with_another_offset_is_named(lab, office):
    load(lab, "room", office)
    original = sorted(lab.inbox.glob("*desk_ux90*"))[2]
    lab.drop("again.csv", original.read_bytes().replace(b"GMT-05:00", b"GMT-06:00"))
    lab.ingest()
    right, wrong = right_and_wrong(lab, "room", office)
    assert ("contradiction" in findings(lab, "room"), wrong) == (True, 0)
    assert right > 0.6 * len(office.events)
    assert f"{original.name} and again.csv have the same rows, 1 h apart" in shown(lab)
    lab.bpm("withdraw", "again.csv")
    assert (findings(lab, "room"), right_and_wrong(lab, "room", office)[0]) == (
        set(),
        len(office.events),
    )


def test_other_wrong_illuminance_is_held_back_too(lab, office):
    offices = {name: office_of(seed) for seed, name in enumerate(["again", "days", "window"])}
    load(lab, "again", offices["again"])
    original = sorted(lab.inbox.glob("*desk_u12*"))[2].read_bytes()
    lab.drop("again.csv", original.replace(b"GMT-05:00", b"GMT-04:00"))
    load(lab, "days", mishaps.wrong_clock(offices["days"], 3 * 24 * 60))
    load(lab, "window", mishaps.wrong_clock(offices["window"], 720, device=mishaps.WINDOW))
    offices["unlit"] = office_of(3, habits=lambda _: 0)
    load(lab, "unlit", mishaps.wrong_clock(offices["unlit"], 720))
    lab.ingest()
    expected = {
        "unlit": "bright_at_night",
        "again": "contradiction",
        "days": "no_steps",
        "window": "bright_at_night",
    }
    for name, finding in expected.items():
        assert (finding in findings(lab, name), right_and_wrong(lab, name, offices[name])[1]) == (
            True,
            0,
        )
    assert "clock" not in findings(lab, "again")


def test_a_logger_that_has_left_costs_the_office_no_later_event(lab, office):
    wrong = mishaps.wrong_clock(office, 60)
    load(
        lab,
        "room",
        replace(wrong, devices=(*wrong.devices, replace(office.devices[2], serial="7"))),
    )
    lab.edit('"1002", place = "desk"', '"1002", place = "desk", until = 2016-10-01')
    lab.edit('"7", place = "desk"', '"7", place = "desk", from = 2016-10-02')
    lab.ingest()
    right, wrong = right_and_wrong(lab, "room", office)
    assert ("clock" in findings(lab, "room"), wrong, right > 40) == (True, 0, True)


def test_a_cleaner_is_not_the_occupant_whenever_the_loggers_are_read_out(lab, office):
    lab.add_office("room", office, None)
    # The fourth day's downloads end during the visit.
    exports = list(mishaps.with_cleaner(office).exports(download_every_h=94.05))
    for batch in (exports[:4], exports[4:]):
        for export in batch:
            export.write(lab.inbox)
        lab.ingest()
        right, wrong = right_and_wrong(lab, "room", office)
        assert (findings(lab, "room"), wrong) == (set(), 0)
    assert right == len(office.events)


def test_a_motion_sensors_time_out_is_measured_unless_it_is_stated(lab, office):
    load(lab, "room", mishaps.with_timeout(office, 120))
    lab.ingest()
    right, wrong = right_and_wrong(lab, "room", office)
    assert (findings(lab, "room"), wrong) == (set(), 0)
    assert right >= len(office.events) - 1
    assert "for 120 s after a movement. That is taken off" in shown(lab)
    lab.edit('"1001", place = "desk"', '"1001", place = "desk", occupancy_timeout_s = 0')
    lab.ingest()
    assert right_and_wrong(lab, "room", office)[1] >= right / 2 - 1


@needs_shared
@pytest.mark.parametrize(
    ("file", "timeout"),
    [
        ("hobo/files/ux90-occupancy-light.csv", (60, True)),
        ("labs/berkeley-lamps/inbox/556_ux90.csv", (300, False)),
        ("labs/mons/inbox/desk_ux90_2015-02-18.csv", None),
    ],
)
def test_the_time_out_of_real_recordings(file, timeout):
    lines = {
        c.quantity: states.timeline(
            states.StateChannel(c.times_ms, c.values, np.array([c.span_ms]))
        )
        for c in read_export(SHARED / file).channels
    }
    assert measure_timeout(lines["occupancy"], lines["light_state"]) == timeout


def test_the_lamp_shows_a_time_out_that_no_short_stay_does(lab, office):
    desk = office.devices[mishaps.DOOR]
    events_ms = office.events["occurred_at"].dt.as_unit("ms").astype("int64").to_numpy()
    late = Toggles(events_ms + np.where(office.events["occupied"], 0, 300_000))
    load(lab, "room", replace(office, devices=(replace(desk, motion=late), *office.devices[2:])))
    lab.ingest()
    assert right_and_wrong(lab, "room", office) == (len(office.events), 0)


def test_where_motion_misses_someone_the_false_entries_are_held_back_and_no_more(lab):
    load(lab, "room", office := mishaps.windowless_and_missed(0))
    lab.ingest()
    right, wrong = right_and_wrong(lab, "room", office)
    assert (findings(lab, "room"), wrong) == ({"unseen_presence"}, 0)
    assert right > 0.85 * len(office.events)
    assert "Aim a motion sensor" in shown(lab)


def test_readings_outside_every_stay_are_reported(desk):
    desk.edit('"desk"', '"desk", from = 2016-11-01')
    desk.drop("a.csv", u12([1, 2]))
    desk.ingest()
    assert "has readings outside every `from` and `until` from 2016-10-20 12:00" in shown(desk)


def test_a_file_from_the_future_is_refused_and_the_logger_is_still_quiet(desk):
    desk.drop("a.csv", u12([1, 2]))
    desk.drop("b.csv", u12([1, 2], datetime.now() + timedelta(days=3650)))
    assert "in the future" in desk.ingest().rejected["b.csv"]
    assert "quiet since 2016-10-20" in shown(desk)


def test_sound_offices_get_no_finding(lab):
    seeds = range(1, 10)
    for seed in seeds:
        load(lab, f"room-{seed}", mishaps.sound_but_rough(seed))
    lab.ingest()
    assert lab.value("SELECT count(DISTINCT office) FROM scored_events") == len(seeds)
    assert lab.rows("SELECT office, finding FROM findings WHERE finding <> 'quiet'") == []


def test_the_order_of_the_downloads_changes_no_finding_and_no_event(new_lab, office):
    office = mishaps.wrong_clock(mishaps.covered(office, 3.4, 5.5), 60, 2 * LATER_DAY)
    exports, results = list(mishaps.with_timeout(office, 60).exports()), []
    for name, batches in {
        "at once": [exports],
        "late": [exports[12:], exports[:6], exports[6:12]],
    }.items():
        lab = new_lab(name)
        lab.add_office("room", mishaps.with_timeout(office, 60), None)
        for batch in batches:
            for export in batch:
                export.write(lab.inbox)
            lab.ingest()
        tables = "findings", "bpm.desk_steps", "bpm.stay_daylight", "events"
        results.append([sorted(lab.rows(f"SELECT t::text FROM {each} AS t")) for each in tables])
    assert findings(lab, "room") >= {"clock", "covered"}
    assert results[0] == results[1]


@needs_shared
def test_dim_real_rooms_show_a_wrong_threshold_and_one_wrong_clock(lab):
    rooms = SHARED / "labs/berkeley-lamps"
    shutil.copyfile(rooms / "lab.toml", lab.root / "lab.toml")
    for file in (rooms / "inbox").glob("[56]*"):
        content = file.read_bytes()
        if file.name == "556_ux90.csv":
            content = re.sub(rb"(M,[\d.]*,)1\.00", rb"\g<1>0.00", content)
        elif file.name.startswith("664_u12"):
            content = content.replace(b"GMT-07:00", b"GMT-08:00")
        lab.drop(file.name, content)
    lab.ingest()
    held = lab.rows("SELECT office, finding, detail FROM findings WHERE holds_back ORDER BY 1")
    assert [row[:2] for row in held] == [("sdh-556", "light_threshold"), ("sdh-664", "clock")]
    assert re.search(r"set `clock_ahead_s = 3(59|60)\d`", held[1][2])
    assert lab.rows("TABLE scored_events") == []
