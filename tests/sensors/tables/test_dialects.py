"""Files in the manner of building systems, time-series databases and public data sets."""

import pytest

from bpm_tasks.exports import ExportError
from tests.sensors.tables.layouts import read, wide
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
