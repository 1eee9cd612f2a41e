"""Part of a lab is deleted or damaged. What survives mends it, and the rest is named."""

import os
import shutil
from datetime import datetime

import pytest

from tests.labs import u12


@pytest.fixture
def loaded(new_lab):
    """Three files: one still in the inbox, one withdrawn, and one that only the archive has."""
    lab = new_lab(keep_server_up=False)
    lab.append('[offices.room]\nloggers = [{ serial = 1001, place = "desk" }]\n')
    for day, name in enumerate(["kept", "wrong", "moved"], start=20):
        lab.drop(f"{name}.csv", u12([day], datetime(2016, 10, day)))
    lab.run()
    lab.bpm("withdraw", "wrong.csv")
    lab.moved = (lab.inbox / "moved.csv").rename(lab.root / "moved.csv")
    return lab


def copy_of(lab, name):
    sha256 = lab.value("SELECT sha256 FROM bpm.exports WHERE paths[1] = :name", name=name)
    return lab.root / f"archive/{sha256}.zst"


def test_a_deleted_archive_is_refilled_from_the_sources(loaded):
    shutil.rmtree(loaded.root / "archive")
    with loaded.server_kept_up():
        assert "copy of moved.csv" in loaded.bpm("ingest").stdout
        assert "copy of moved.csv" in loaded.bpm("rebuild", ok=False).stderr
        assert [lost["file"] for lost in loaded.status()["lost_files"]] == ["moved.csv"]
        assert loaded.values() == [20, 22]
        loaded.moved.rename(loaded.inbox / "found.csv")
        loaded.bpm("rebuild")
        assert (loaded.values(), loaded.status()["lost_files"]) == ([20, 22], [])


def test_a_truncated_copy_is_replaced_or_named_and_stops_no_other(loaded):
    with loaded.server_kept_up():
        kept, moved = (copy_of(loaded, name) for name in ("kept.csv", "moved.csv"))
        for copy in (kept, moved):
            os.truncate(copy, 30)
        copy_of(loaded, "wrong.csv").with_suffix(".json").unlink()
        said = loaded.bpm("rebuild", ok=False).stderr
        assert (f"moved.csv ({moved.name}) is damaged" in said, "kept.csv" in said) == (True, False)
        assert (loaded.values(), kept.stat().st_size > 30) == ([20, 22], True)
        loaded.bpm("withdraw", "moved.csv")
        loaded.bpm("rebuild")
        assert loaded.values() == [20]


def test_a_deleted_warehouse_is_refilled_from_the_archive_before_anything_is_scored(loaded):
    shutil.rmtree(loaded.root / "postgres")
    with loaded.server_kept_up():
        assert "decisions and pins are lost" in loaded.bpm("ingest").stderr
        assert loaded.values() == [20, 22]
        assert "lost" not in loaded.bpm("ingest").stderr


def test_with_no_warehouse_a_copy_without_its_entry_loads_and_the_reverse_is_named(loaded):
    copy_of(loaded, "moved.csv").with_suffix(".json").unlink()
    copy_of(loaded, "kept.csv").unlink()
    (loaded.inbox / "kept.csv").unlink()
    shutil.rmtree(loaded.root / "postgres")
    with loaded.server_kept_up():
        said = loaded.bpm("rebuild", ok=False).stderr
        assert ("has lost its name" in said, "copy of kept.csv" in said) == (True, True)
        assert loaded.values() == [22]


def test_a_backup_finds_a_damaged_copy(loaded, tmp_path):
    os.truncate(copy_of(loaded, "kept.csv"), 30)
    assert "copy of kept.csv" in loaded.bpm("backup", tmp_path / "lab.zip").stdout


def test_an_archived_file_that_is_no_longer_accepted_is_shown_though_no_source_has_it(desk):
    desk.drop("a.csv", u12([1], datetime(2016, 10, 3)))
    desk.ingest()
    (desk.inbox / "a.csv").unlink()
    desk.edit('date_order = "mdy"', "")
    assert "Refused a.csv: The date order" in desk.bpm("ingest").stdout
