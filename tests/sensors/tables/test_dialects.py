"""Files in the manner of building systems, time-series databases and public data sets."""

import io
import tomllib
from pathlib import Path

import pytest

from bpm_tasks.exports import ExportError
from bpm_tasks.lab.loggers import fits
from bpm_tasks.sensors.tables.suggestion import lines_to_paste
from bpm_tasks.sensors.tables.survey import survey
from tests.sensors.tables.layouts import LOCAL, read, wide
from tests.sensors.tables.systems import office_of
from tests.sensors.tables.test_reader import UNKNOWN, cells, one


@pytest.mark.parametrize(
    ("heading", "written", "keys"),
    [
        ("Status,Value", ["{ok},1", '"{down,stale}",0', "{overridden},0"], {}),
        ("Value", ["On {ok} @ def", "Off {fault}", "Off {ok}"], {}),
        ("Value,Reliability", ["1,No Fault", "0,Unreliable", "0,Reliable"], {}),
        ("id,v_value,Quality", ["Value,1,Good", "Value,0,Bad", "Value,0,"], {"value": "v_value"}),
        ("Value", ["t", "undefined", "f"], {}),
    ],
)
def test_a_value_that_the_system_disowns_is_unknown(heading, written, keys):
    keys = keys and keys | {"sensor": "id"}
    channel = one(cells(written, heading), "Value", quantity="light_state", **keys)
    assert channel.values.tolist() == [1, UNKNOWN, 0]


def test_the_status_of_something_else_disowns_nothing():
    assert one(cells(["5,fault"], "lux,status")).values.tolist() == [5]


@pytest.mark.parametrize(
    ("heading", "written", "lux"),
    [
        ("a", ["998 lux", "1.01 Klux"], [998, 1010]),
        ("a (klux)", ["1.5 klx"], [1500]),
        ("a", ["10 fc {ok}"], [107.639]),
        ("a (fc)", ["10.0 ft-cd"], [107.639]),
    ],
)
def test_a_unit_in_the_cell(heading, written, lux):
    assert one(cells(written, heading), heading).values.tolist() == pytest.approx(lux)


def test_cells_that_change_their_unit_are_left_out():
    channels, (problem,) = read(cells(["10 fc", "108 lx"]))
    assert (channels, "changes its unit" in problem) == ([], True)


@pytest.mark.parametrize("last", ["2024-03-05 02:20;21.5;7\n", "Mar 5 2024 25:00,21.5,7\n"])
def test_a_last_reading_is_never_taken_for_a_footer(last):
    with pytest.raises(ExportError, match="Line 42"):
        read(wide() + last)


def pasted(content, name="trend.csv"):
    """What `bpm read` prints for `lab.toml`."""
    found = survey(io.BytesIO(content.encode()), None)
    return tomllib.loads("\n".join(lines_to_paste(found, Path(name), None)))


def loaded(content, name="trend.csv"):
    """The values of each quantity, with those lines."""
    settings, values = pasted(content, name), {}
    for logger in settings["offices"]["my-office"]["loggers"]:
        keys = settings["tables"][logger["table"]]
        channel = one(content, logger["sensor"], quantity=logger["quantity"], **keys)
        values[logger["quantity"]] = channel.values.tolist()
    return values


LIT, SEEN = {"illuminance": [5, 7]}, {"occupancy": [1, 0]}


@pytest.mark.parametrize(
    ("heading", "written", "expected"),
    [
        ("Trend Flags,Status,Value (lx)", ["{start},{ok},5", "{ },{ok},7"], LIT),
        ("Data Source,Value,Quality", ["R.Lux,5,Good", "R.Lux,7,Good"], LIT),
        ("Lux,Occ", ["5 lx {ok},Occupied {ok}", "7 lx {ok},Unoccupied {ok}"], LIT | SEEN),
        ("Occupancy_Measurement_ID,Occupancy[0;1],Room_ID", ["8,1,2", "9,0,2"], SEEN),
        ("room,lux,lamp_status", ["2,5,1", "2,7,0"], LIT | {"light_state": [1, 0]}),
        ("lux,status,location", ["5,ok,2", "7,ok,2"], LIT),
        ("Outdoor Lux,Lux Setpoint,Desk Lux", ["900,500,5", "900,500,7"], LIT),
        ("Occ Schedule,motion_battery,automation.motion,Occ", ["1,90,on,1", "1,90,on,0"], SEEN),
    ],
)
def test_the_lines_to_paste_load_the_readings(heading, written, expected):
    assert loaded(cells(written, heading)) == expected


def test_a_file_of_one_point_is_known_by_its_name():
    assert loaded(cells(["{ok},true", "{ok},false"], "Status,Value"), "Rm210_Occ.csv") == SEEN


@pytest.mark.parametrize(
    ("name", "next_file", "other_room"),
    [
        ("room1.csv", "room1 (2).csv", "room12.csv"),
        ("room1_2024-03-04.csv", "room1_2024-03-05.csv", "room12_2024-03-04.csv"),
        ("point_300412.csv", "point_300412 (1).csv", "point_300413.csv"),
    ],
)
def test_the_pattern_fits_the_next_file_and_no_other_rooms(name, next_file, other_room):
    (table,) = pasted(wide(), name)["tables"].values()
    fitting = [fits(each, table["files"]) for each in (name, next_file, other_room)]
    assert fitting == [True, True, False]


SIDE_BY_SIDE = (
    "Time,Occ,Time,Lux\n2024-03-04 08:00,1,2024-03-04 07:00,5\n"
    "2024-03-04 17:00,0,2024-03-04 07:05,7\n,,2024-03-04 07:10,9\n"
)


def test_trends_side_by_side_keep_their_own_times():
    assert loaded(SIDE_BY_SIDE) == SEEN | {"illuminance": [5, 7, 9]}
    channels, (problem,) = read(SIDE_BY_SIDE, time=1)
    assert (channels, "`time = 3`" in problem) == ([], True)


def test_a_file_in_which_only_a_later_trend_has_grown_is_loaded(lab):
    tables = [f'[tables.t{at}]\nfiles = "*.csv"\ntime = {at}\n' for at in (1, 3)]
    lab.append("".join(tables) + office_of("office", "lux", table="t3"))
    for name, more in (("a.csv", ""), ("b.csv", ",,2024-03-04 07:15,11\n")):
        lab.drop(name, SIDE_BY_SIDE + more)
        lab.ingest()
    assert lab.value("SELECT sum(value) FROM readings") == 32


@pytest.mark.parametrize(
    ("heading", "written", "keys"),
    [
        ("Value,Unit", "10,fc", {}),
        ("id,v,unit", "Value,10,foot_candles", {"sensor": "id", "value": "v"}),
        ("id,v,Engineering Units", "Value,10,fc", {"sensor": "id", "value": "v"}),
    ],
)
def test_a_column_of_units(heading, written, keys):
    assert one(cells([written], heading), "Value", **keys).values == pytest.approx([107.639])


def test_a_circuits_power_is_not_suggested_as_illuminance():
    assert [*loaded(cells([0, 1.4], "Lights kW"))] == ["light_state"]


@pytest.mark.parametrize(("name", "zone"), [("SGT", "Asia/Singapore"), ("PKT", "Asia/Karachi")])
def test_stamps_with_any_zones_abbreviation(name, zone):
    channel = one(wide(LOCAL.strftime(f"%d-%b-%y %I:%M:%S %p {name}")), timezone=zone)
    assert channel.times_ms.tolist() == LOCAL.tz_localize(zone).asi8.tolist()
