from datetime import datetime

import pytest

from bpm_tasks.lab.scaffold import office_table
from tests.labs import u12


@pytest.fixture
def desk(lab):
    lab.append(office_table("room", [("1001", "desk")], None))
    return lab


def values(lab):
    return [value for (value,) in lab.rows("SELECT value FROM readings ORDER BY observed_at")]


def test_readings_come_back_as_written(desk):
    desk.drop("a.csv", u12([3.9, 32280.1, 167225.6]))
    desk.ingest()
    first = datetime.fromisoformat("2016-10-20T12:00:00-05:00")
    assert desk.rows("SELECT * FROM readings ORDER BY observed_at LIMIT 1") == [
        ("room", "desk", "illuminance", "1001", first, 3.9)
    ]
    assert values(desk) == [3.9, 32280.1, 167225.6]


def test_loading_a_file_twice_changes_nothing(desk):
    desk.drop("a.csv", u12([1, 2, 3]))
    assert desk.ingest().loaded == 1
    before = desk.contents()
    desk.drop("copy of a.csv", u12([1, 2, 3]))
    assert desk.ingest().loaded == 0
    assert desk.contents() == before


def test_a_bad_file_is_recorded_and_stops_no_other(desk):
    desk.drop("a.csv", "shopping list\nmilk\n")
    desk.drop("b.csv", u12([1, 2]))
    desk.drop(".DS_Store", "litter")
    desk.ingest()
    assert values(desk) == [1, 2]
    assert [file["file"] for file in desk.status()["rejected"]] == ["a.csv"]


def test_a_missing_source_is_an_error_that_stops_no_other(desk):
    desk.edit("date_order", 'sources = ["gone", "inbox"]\ndate_order')
    desk.drop("a.csv", u12([1, 2]))
    assert "gone cannot be listed" in desk.bpm("ingest", ok=False).stderr
    assert values(desk) == [1, 2]
