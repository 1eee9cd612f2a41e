import os
import threading
import time
from datetime import datetime

import pytest

from bpm_tasks.exports import MAX_EXPORT_BYTES
from bpm_tasks.lab import output
from bpm_tasks.sensors.events import refresh
from bpm_tasks.sensors.ingest import hobo, sources
from bpm_tasks.sensors.ingest.archive import Archive
from bpm_tasks.sensors.ingest.interpret import Interpreter
from bpm_tasks.sensors.ingest.sources import Source
from tests.labs import LONG_AGO, u12


def test_readings_come_back_as_written(desk):
    desk.drop("a.csv", u12([3.9, 32280.1, 167225.6]))
    desk.ingest()
    first = datetime.fromisoformat("2016-10-20T12:00:00-05:00")
    assert desk.rows("SELECT * FROM readings ORDER BY observed_at LIMIT 1") == [
        ("room", "desk", "illuminance", "1001", first, 3.9)
    ]
    assert desk.values() == [3.9, 32280.1, 167225.6]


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
    assert desk.values() == [1, 2]
    assert [file["file"] for file in desk.status()["rejected"]] == ["a.csv"]


def test_a_missing_source_is_an_error_that_stops_no_other(desk):
    desk.edit("date_order", 'sources = ["gone", "inbox"]\ndate_order')
    desk.drop("a.csv", u12([1, 2]))
    assert "gone cannot be listed" in desk.bpm("ingest", ok=False).stderr
    assert desk.values() == [1, 2]


def test_sources_are_left_as_they_were_and_each_reading_is_traced_to_its_file(desk):
    file = desk.drop("october/a.csv", u12([1, 2]))
    desk.ingest()
    assert (list(desk.inbox.rglob("*.*")), file.stat().st_mtime) == ([file], LONG_AGO)
    ((name, sha256),) = desk.rows("SELECT DISTINCT file, sha256 FROM traced_readings")
    assert name == "october/a.csv"
    assert (desk.root / f"archive/{sha256}.zst").is_file()


def test_a_run_with_nothing_new_reads_no_file(desk, monkeypatch):
    desk.drop("a.csv", u12([1, 2]))
    desk.drop("bad.csv", "no export")
    desk.ingest()
    monkeypatch.delattr(Source, "read")
    monkeypatch.delattr(hobo, "read_export")
    assert desk.ingest().loaded == 0


def test_a_cut_off_line_is_no_reading_and_the_grown_file_is_picked_up(desk):
    whole = u12([100.5, 200.5, 437.5, 50.5])
    desk.drop("a.csv", whole[: whole.index("437.5") + 2])
    desk.ingest()
    assert desk.values() == [100.5, 200.5]
    desk.drop("a.csv", whole)
    desk.ingest()
    assert desk.values() == [100.5, 200.5, 437.5, 50.5]
    assert desk.rows("SELECT * FROM conflicts") == []


def test_a_file_being_copied_is_left_for_later(desk):
    lines, done = u12(range(1000)).splitlines(keepends=True), threading.Event()

    def copy():
        with (desk.inbox / "a.csv").open("w") as file:
            for line in lines:
                print(line, end="", file=file, flush=True)
                done.wait(0.05)

    copying = threading.Thread(target=copy)
    copying.start()
    time.sleep(0.3)
    counts = desk.ingest()
    done.set()
    copying.join()
    assert (counts.waiting, desk.values()) == (1, [])
    desk.ingest()
    assert len(desk.values()) == 1000


@pytest.mark.parametrize("removed", [False, True])
def test_a_file_changed_or_removed_while_it_is_read_loads_nothing_stale(desk, monkeypatch, removed):
    file, read = desk.drop("a.csv", u12([1, 2])), Source.read

    def meddle(source, listed):
        if removed:
            file.unlink()
        else:
            desk.drop("a.csv", u12([7, 8]))  # The same size and modification time.
        return read(source, listed)

    with monkeypatch.context() as patch:
        patch.setattr(Source, "read", meddle)
        assert desk.ingest().waiting == 1
    desk.ingest()
    assert desk.values() == ([] if removed else [7, 8])


def test_a_file_that_goes_while_the_source_is_listed_stops_no_other(desk, monkeypatch):
    desk.drop("a.csv", u12([1, 2]))
    going, facts_of = desk.drop("b.csv.part", "half"), sources._facts_of
    monkeypatch.setattr(sources, "_facts_of", lambda file: going.unlink(True) or facts_of(file))
    desk.ingest()
    assert desk.values() == [1, 2]


def test_with_nothing_new_no_file_and_no_day_is_looked_at(desk, monkeypatch):
    desk.drop("a.csv", u12([1, 2]))
    monkeypatch.setattr(output, "_COARSEST_TICK_NS", 0)
    for _ in range(2):
        desk.ingest()
    monkeypatch.delattr(Interpreter, "read_key")
    monkeypatch.delattr(refresh, "changed_days")
    with monkeypatch.context() as patch:
        patch.delattr(Archive, "hashes")
        assert desk.ingest().summary.startswith("Loaded 0 files")
    (desk.inbox / "a.csv").unlink()
    next(desk.root.glob("archive/*.zst")).unlink()
    desk.ingest()
    assert desk.value("SELECT file FROM lost_files") == "a.csv"


def test_a_refused_file_is_retried_when_the_settings_or_the_reader_change(desk, monkeypatch):
    desk.edit('date_order = "mdy"\n', "")
    desk.drop("a.csv", u12([1, 2], start=datetime(2016, 10, 3)))
    assert "date_order" in desk.ingest().rejected["a.csv"]
    assert not desk.ingest().rejected
    monkeypatch.setattr(hobo, "READER_VERSION", -1)
    assert desk.ingest().rejected
    desk.edit('place = "desk"', 'place = "desk", date_order = "dmy"')
    desk.ingest()
    assert desk.value("SELECT min(observed_at) FROM readings").month == 3
    assert desk.status()["rejected"] == []


def test_an_unlisted_logger_joins_its_office_once_listed_though_its_file_is_gone(desk):
    desk.drop("a.csv", u12([1, 2], serial="7"))
    desk.drop("Window 1.csv", u12([3, 4], serial=None))
    desk.ingest()
    assert [row["logger"] for row in desk.status()["unlisted_loggers"]] == ["7", "Window 1.csv"]
    for file in desk.inbox.iterdir():
        file.unlink()
    desk.edit("},", '}, { serial = 7, place = "desk" }, { files = "window*", place = "window" },')
    desk.ingest()
    assert desk.rows("SELECT place, serial, sum(value) FROM readings GROUP BY 1, 2 ORDER BY 1") == [
        ("desk", "7", 3),
        ("window", None, 7),
    ]


def test_a_moved_loggers_readings_are_split_between_its_offices(desk):
    desk.drop("a.csv", u12([1, 2, 4, 8], start=datetime(2016, 10, 20, 23, 59, 50)))
    desk.edit('"desk"', '"desk", until = 2016-10-20')
    desk.append('[offices.hall]\nloggers = [{ serial = 1001, place = "desk", from = 2016-10-21 }]')
    desk.ingest()
    by_office = desk.rows("SELECT office, sum(value) FROM readings GROUP BY 1 ORDER BY 1")
    assert by_office == [("hall", 12), ("room", 3)]


def test_a_clocks_offset_and_drift_are_corrected(desk):
    desk.drop("a.csv", u12([1, 2]))
    desk.ingest()
    stamped = desk.value("SELECT min(observed_at) FROM readings")
    clock = "clock_ahead_s = 30, clock_drift_s_per_day = 2, clock_set = 2016-10-10T12:00:00"
    desk.edit('"desk"', f'"desk", {clock}')
    desk.ingest()
    assert (stamped - desk.value("SELECT min(observed_at) FROM readings")).total_seconds() == 50
    assert desk.values() == [1, 2]


def test_an_oversized_file_is_refused_unread(desk, monkeypatch):
    os.truncate(desk.drop("huge.csv", ""), MAX_EXPORT_BYTES + 1)
    monkeypatch.delattr(Source, "read")
    assert "too large" in desk.ingest().rejected["huge.csv"]


def test_a_name_that_fits_two_loggers_is_refused_and_renaming_a_file_moves_it(desk):
    desk.append('[offices.one]\nloggers = [{ files = "room1*", place = "desk" }]\n')
    desk.append('[offices.ten]\nloggers = [{ files = "room10*", place = "desk" }]\n')
    file, offices = desk.drop("room10.csv", u12([1, 2], serial=None)), "SELECT office FROM readings"
    assert "room1* and room10*" in desk.ingest().rejected["room10.csv"]
    desk.edit("room1*", "room1.*")
    desk.ingest()
    assert set(desk.rows(offices)) == {("ten",)}
    file.rename(file.with_name("room1.csv"))
    desk.ingest()
    assert set(desk.rows(offices)) == {("one",)}


def test_links_are_followed_but_not_in_circles(desk, tmp_path):
    (tmp_path / "far").mkdir()
    for name, values in (("far/a.csv", [1]), ("b.csv", [1, 2])):
        desk.drop("new.csv", u12(values)).rename(tmp_path / name)
    for name, target in {
        "far": "far",
        "b.csv": "b.csv",
        "broken": "gone",
        "loop": desk.inbox,
    }.items():
        (desk.inbox / name).symlink_to(tmp_path / target)
    desk.ingest()
    assert desk.rows("SELECT path FROM bpm.source_files ORDER BY 1") == [("b.csv",), ("far/a.csv",)]
    assert desk.values() == [1, 2]
