from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from tests.labs import simulated_lab, u12, ux90


def test_the_warehouses_events_are_the_simulated_offices_true_ones(lab):
    office = simulated_lab(lab.root, days=35, interval_s=5, seed=3)
    office.ingest()
    true = office.office.events.drop(columns="chance")
    query = f"SELECT {', '.join(true.columns)} FROM events ORDER BY occurred_at"
    found = pd.DataFrame(office.rows(query), columns=true.columns)
    for column in ("occurred_at", "kind", "occupied", "leave", "light_on", "light_before"):
        assert found[column].tolist() == true[column].tolist()
    assert np.abs(found["work_area_lux"] - true["work_area_lux"]).max() < 50
    assert (found["outdoor"] == true["outdoor"]).mean() > 0.95


def test_late_data_and_corrections_rewrite_only_the_events_that_they_change(lab):
    office = simulated_lab(lab.root)
    late = sorted(office.inbox.glob("*10000004*"))[3]
    content = late.read_bytes()
    late.unlink()

    def events_after(change):
        change()
        office.ingest()
        return dict(office.rows("SELECT e::text, xmin::text FROM bpm.office_events AS e"))

    before = events_after(lambda: None)
    for change in (
        lambda: office.drop(late.name, content),
        lambda: office.edit('place = "window"', 'place = "window", until = 2016-10-10'),
    ):
        after = events_after(change)
        unchanged = before.keys() & after.keys()
        assert len(before) / 2 < len(unchanged) < len(before)
        assert all(before[event] == after[event] for event in unchanged)
        before = after


def test_a_motion_sensors_time_out_is_taken_off_its_exits(desk):
    day = datetime(2016, 10, 20)
    states = [(0, 0), (8, 1), (12, 0), (24, 0)]
    desk.drop(
        "a.csv", ux90([(day + timedelta(hours=h), s) for h, s in states], "1001", ["Occupancy"])
    )
    desk.edit('"desk"', '"desk", occupancy_timeout_s = 300')
    desk.ingest()
    assert desk.rows("SELECT kind, occurred_at::time::text FROM events ORDER BY occurred_at") == [
        ("arrival", "08:00:00"),
        ("departure", "11:55:00"),
    ]


def test_an_unknown_previous_state_stays_unknown(desk):
    day = datetime(2016, 10, 20)
    at = [day + timedelta(hours=h) for h in (0, 8, 12, 24)]
    desk.edit("},", '}, { serial = 2, place = "desk" }, { serial = 3, place = "desk" },')
    desk.drop("motion.csv", ux90(zip(at, [0, 1, 0, 0], strict=True), "2", ["Occupancy"]))
    lamp = [(at[1] - timedelta(minutes=20), 0), (at[1] - timedelta(minutes=9), 0)]
    desk.drop("early.csv", ux90(lamp, "3", ["Light"]))
    desk.drop("late.csv", ux90([(at[1], 1), (at[3], 1)], "3", ["Light"]))
    desk.drop("lux.csv", u12([50] * 1440, day, 60))
    desk.ingest()
    for view in ("events", "scored_events"):
        assert desk.rows(f"SELECT light_on, light_before FROM {view} WHERE occupied") == [
            (True, None)
        ]


def test_no_event_is_made_up_while_one_of_two_motion_sensors_is_missing(lab):
    office = simulated_lab(lab.root)
    downloads = sorted(office.inbox.glob("*10000002*"))
    for missed in (downloads[2], *downloads[-2:]):
        missed.unlink()
    office.ingest()
    found = set(office.rows("SELECT occurred_at, kind FROM events"))
    assert found < set(office.office.events[["occurred_at", "kind"]].itertuples(index=False))
    office.edit('"10000002", place = "desk"', '"10000002", place = "desk", until = 2016-10-11')
    office.ingest()
    assert office.value("SELECT count(*) FROM events") > len(found) > 50
