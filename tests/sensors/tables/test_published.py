"""Real tables as their authors published them, with the lines that `bpm read` prints."""

import json
import shutil

import pandas as pd
import pytest

from tests.commands import bpm
from tests.labs import u12
from tests.sensors.tables.systems import LONG, events, history, office_of
from tests.shared import SHARED, needs_shared


def surveyed(file):
    return json.loads(bpm("read", file, "--json").stdout)["table"]


@needs_shared
def test_each_loads_to_its_count_and_sum(lab):
    expected = {
        "mons.txt": (2665, 514_951.4),
        "robod.csv": (599, 7204.9),
        "keti-light.csv": (2000, 35_128),
        "argus-2021-04-08.csv": (361, 18_504.8),
    }
    for file in (SHARED / "tables").iterdir():
        lab.drop(file.name, file.read_bytes())
    for name in expected:
        lab.append(surveyed(lab.inbox / name)["lab_toml"].replace("my-office", name[:4]) + "\n")
    assert not lab.ingest().rejected
    query = (
        "SELECT count(*), sum(value) FROM readings WHERE quantity = 'illuminance' AND office = :o"
    )
    for name, (count, total) in expected.items():
        assert lab.rows(query, o=name[:4]) == [(count, pytest.approx(total, abs=0.1))]
    assert (
        lab.rows("SELECT office, finding FROM findings WHERE holds_back AND office = 'mons'") == []
    )


@needs_shared
def test_mons_gives_the_events_of_its_hobo_files_sampled_or_on_change(lab):
    mons = SHARED / "labs/mons"
    shutil.copytree(mons / "inbox", lab.inbox / "hobo", copy_function=shutil.copyfile)
    lab.drop("mons.txt", (SHARED / "tables/mons.txt").read_bytes())
    (lab.root / "lab.toml").write_text((mons / "lab.toml").read_text())
    pasted = surveyed(lab.inbox / "mons.txt")["lab_toml"]
    desk = next(line for line in pasted.splitlines() if "illuminance" in line)
    lamp = desk.replace('"illuminance"', '"light_state", on_above = 365')
    lab.append(pasted.replace(desk, desk + lamp) + "\n")
    lab.ingest()
    of_hobo, of_table = events(lab, "mons"), events(lab, "my-office")
    same_days = [row for row in of_hobo if row[0] <= of_table[-1][0]]
    assert [row[:5] for row in of_table] == [row[:5] for row in same_days] != []
    assert len(same_days) == sum(str(row[0]) < "2015-02-04 10:43" for row in of_hobo)
    lux = [[row[5] for row in rows] for rows in (of_table, same_days)]
    assert lux[0] == pytest.approx(lux[1], abs=0.2)

    with lab.open() as opened, opened.warehouse.transaction() as transaction:
        query = "SELECT observed_at, quantity, value FROM readings WHERE office = 'mons'"
        readings = pd.read_sql(query, transaction.connection)
    rows = readings.pivot_table("value", "observed_at", "quantity").ffill()
    rows = rows.set_axis(["lux", "lamp", "motion"], axis=1).rename_axis("last_changed")
    rows.index = pd.to_datetime(rows.index, utc=True)
    lab.append(LONG + office_of("on-change", "lux", "motion", "lamp"))
    lab.drop("bms/a.csv", history(rows))
    lab.ingest()
    arrivals = """SELECT occurred_at, work_area_lux FROM scored_events
        WHERE kind = 'arrival' AND office = :o ORDER BY 1"""
    assert lab.rows(arrivals, o="on-change") == lab.rows(arrivals, o="mons") != []


def test_read_lists_every_column_and_leaves_hobo_exports_alone(tmp_path):
    (file := tmp_path / "room.csv").write_text(
        "Timestamp,Lux,motion,remark\n2024-03-04 10:00,5,on,a\n2024-03-04 10:01,7,off,b\n"
    )
    shown = bpm("read", file, "--timezone", "UTC").stdout
    assert 'sensor = "motion", quantity = "occupancy"' in shown
    assert "Columns that are not read: remark" in shown
    (channel,) = json.loads(bpm("read", file, "--timezone", "UTC", "--json").stdout)["channels"]
    assert channel["sum"] == 12
    file.write_text(u12([1, 2]))
    assert "tables" not in bpm("read", file, "--date-order", "mdy").stdout


def test_read_finds_the_rooms_of_a_long_table_with_several_measurements(tmp_path):
    headings = "Date_Time,Room_ID,Building_ID,Occupancy_Measurement[0-Unoccupied;1-Occupied],Lux\n"
    rows = [
        f"2024-03-04 10:0{at},{room},1,{-999 * at},{room}\n" for room in (1, 2) for at in (0, 1)
    ]
    (file := tmp_path / "study.csv").write_text(headings + "".join(rows))
    table = surveyed(file)
    tallies = [(each["sensor"], each["count"], each["unknown"]) for each in table["sensors"]]
    assert tallies == [("1/1", 1, 1), ("2/1", 1, 1), ("1/1", 2, 0), ("2/1", 2, 0)]
    assert table["lab_toml"].count('sensor = ["Room_ID", "Building_ID"]') == 2
