"""Files that grow or overlap double nothing, in the warehouse or in the archive."""

import io
import shutil

import numpy as np
import pytest

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.sensors.events.changes import changed_days
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.load import load_source
from bpm_tasks.sensors.ingest.reread import apply_settings
from tests.sensors.tables.systems import LONG, history, office_of, samples

DAYS, DAY = 6, 288


@pytest.fixture(scope="module")
def rows():
    return samples(simulate_office(days=DAYS, interval_s=300))


@pytest.fixture
def lab(lab):
    lab.append(LONG + office_of("room", "lux", "motion", "lamp"))
    return lab


def archived(lab):
    return len(list((lab.root / "archive").glob("*.zst")))


def contents_of(new_lab, content):
    lab = new_lab("at once")
    lab.append(LONG + office_of("room", "lux", "motion", "lamp"))
    lab.drop("bms/all.csv", content)
    lab.ingest()
    return lab.contents()


def test_a_growing_file_is_kept_once_and_only_its_new_days_are_redone(lab, new_lab, rows):
    for day in range(1, DAYS):
        lab.drop("bms/history.csv", history(rows[: day * DAY]))
        lab.ingest()
    lab.drop("bms/history.csv", history(rows))
    with lab.open() as opened:
        load_source(opened, "inbox", LoadCounts())
        apply_settings(opened, LoadCounts())
        with opened.warehouse.transaction() as transaction:
            assert len(changed_days(transaction, "room", opened.settings.offices["room"])) == 2
    assert lab.ingest().loaded == 0
    assert (archived(lab), lab.contents()) == (1, whole := contents_of(new_lab, history(rows)))
    lab.bpm("withdraw", "history.csv")
    assert (lab.values(), lab.rows("TABLE events")) == ([], [])
    lab.bpm("withdraw", "history.csv", "--undo")
    assert lab.contents() == whole


@pytest.mark.parametrize("seed", range(2))
def test_longer_windows_in_any_order_and_a_withdrawal_lose_nothing(lab, new_lab, rows, seed):
    def window(size):
        table = rows[(DAYS - size) * DAY // 2 : (DAYS + size) * DAY // 2 + 1]
        if seed:
            return history(table)
        table.astype(str).melt(
            var_name="entity_id", value_name="state", ignore_index=False
        ).to_parquet(file := io.BytesIO())
        return file.getvalue()

    for size in 1 + np.random.default_rng(seed).permutation(DAYS):
        lab.drop(f"bms/{size}", window(size))
        lab.ingest()
    whole = contents_of(new_lab, window(DAYS))
    assert (archived(lab) <= 3, lab.contents()) == (True, whole)
    assert (lab.ingest().loaded, lab.status()["lost_files"]) == (0, [])
    assert "all in bms/6" in lab.bpm("withdraw", "bms/5", ok=False).stderr

    shutil.rmtree(lab.inbox / "bms")
    lab.bpm("withdraw", "bms/6")
    assert lab.rows("SELECT DISTINCT file FROM traced_readings") == [("bms/5",)]
    lab.bpm("withdraw", "bms/6", "--undo")
    lab.bpm("rebuild")
    assert lab.contents() == whole


def test_a_file_with_a_row_of_its_own_is_never_replaced(lab, rows):
    other = history(rows[:DAY]) + "humidity,2016-09-23T12:00:00.000Z,40\n"
    lab.drop("bms/a.csv", other)
    lab.drop("bms/b.csv", history(rows) + "humidity,2016-09-23T12:00:00.000Z,41\n")
    lab.ingest()
    assert lab.rows("SELECT state FROM bpm.exports") == [("loaded",)] * 2
    doubled = "SELECT count(*) - count(DISTINCT (serial, observed_at)) FROM readings"
    assert (lab.value(doubled), lab.rows("TABLE conflicts")) == (0, [])


def test_a_table_or_a_sensor_that_is_listed_later_is_read_from_the_archive(new_lab, rows):
    lab = new_lab("later")
    lab.drop("bms/a.csv", history(rows.assign(odd_lamp="dim")))
    assert "`bpm read` on it prints the lines" in lab.ingest().rejected["bms/a.csv"]
    shutil.rmtree(lab.inbox / "bms")
    lab.configure(LONG.replace("bms/*", "bmx/*") + office_of("room", "lux"))
    assert "Table bms has no loaded file yet" in lab.bpm("ingest").stdout
    lab.configure(LONG + office_of("room", "lux"))
    lab.ingest()
    assert lab.rows("SELECT DISTINCT serial FROM readings") == [("lux",)]
    lab.configure(LONG + office_of("room", "lux", "motion", "odd_lamp", "motions"))
    shown = lab.bpm("ingest").stdout
    assert sorted(lab.rows("SELECT DISTINCT serial FROM readings")) == [("lux",), ("motion",)]
    assert "odd_lamp is left out. It has values such as 'dim'" in shown
    assert "Table bms has no sensor 'motions'. Did you mean 'motion'?" in shown
