"""The same readings, however a system lays them out and writes them."""

import io
import re
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.exports import ExportError
from bpm_tasks.sensors.tables import reader, rows
from bpm_tasks.sensors.tables.layout import find_layout
from bpm_tasks.sensors.tables.survey import survey
from tests.sensors.tables.layouts import (
    BY_ROOM,
    FRAME,
    LAYOUTS,
    LOCAL,
    LONG,
    LUX,
    TIMES,
    ZONE,
    as_bytes,
    read,
    wide,
)

UNKNOWN = -999


def one(content, sensor="lux", /, **keys):
    (channel,), problems = read(content, [sensor], **keys)
    assert problems == []
    return channel


def assert_is_the_series(channel):
    assert channel.times_ms.tolist() == TIMES.asi8.tolist()
    np.testing.assert_allclose(channel.values, LUX)


def cells(values, heading="lux"):
    return f"time,{heading}\n" + "".join(f"{t},{v}\n" for t, v in zip(LOCAL, values, strict=False))


@pytest.mark.parametrize(
    "times",
    [
        LOCAL,
        TIMES,
        TIMES.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        LOCAL.strftime("%m/%d/%Y %I:%M %p"),
        LOCAL.strftime("%d.%m.%Y %H:%M"),
        LOCAL.strftime("%a %d %b %Y %H:%M:%S"),
        TIMES.strftime("%d-%b-%y %I:%M:%S %p %Z"),
        TIMES.asi8 // 1000,
        TIMES.asi8 / 1000,
        TIMES.asi8,
        TIMES.asi8 * 10**6,
        LOCAL.asi8 / 86_400_000 + 25_569,
    ],
    ids=lambda times: str(times[0]),
)
def test_stamps(times):
    assert_is_the_series(one(wide(times)))


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name):
    content, sensor, keys = LAYOUTS[name]
    assert_is_the_series(one(content, sensor, **keys))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_size_of_the_pieces_changes_nothing(monkeypatch, encoding):
    content = LONG.replace("temp", "Wärme").to_csv(sep=";", decimal=",").encode(encoding)
    monkeypatch.setattr(reader, "ROWS_AT_ONCE", 7)
    for size in range(300, 700, 57):
        monkeypatch.setattr(rows, "BLOCK_BYTES", size)
        pieces, _ = read(content, ["210/lux"], **BY_ROOM)
        assert len(pieces) > 1
        assert np.concatenate([each.times_ms for each in pieces]).tolist() == TIMES.asi8.tolist()
        assert np.concatenate([each.values for each in pieces]).tolist() == LUX.tolist()


@pytest.mark.parametrize("order", ["as written", "newest first", "by local time"])
def test_row_order_places_the_repeated_hour(order):
    times = pd.date_range("2023-11-05 00:00", periods=40, freq="5min", tz=ZONE, unit="ms")
    frame = pd.DataFrame({"time": times.tz_localize(None), "lux": LUX})
    orders = {
        "newest first": frame[::-1],
        "by local time": frame.sort_values("time", kind="stable"),
    }
    channel = one(orders.get(order, frame).to_csv())
    assert (channel.times_ms.tolist(), channel.values.tolist()) == (times.asi8.tolist(), [*LUX])


@pytest.mark.parametrize(
    ("on", "off"),
    [(1, 0), ("on", "off"), ("TRUE", "False"), ("home", "not_home"), ("Occupied", "Unoccupied")],
)
def test_states_and_what_is_unknown(on, off):
    written = [on, off, "unavailable", on, "unknown", -999, off, "", on]
    channel = one(cells(written), quantity="occupancy")
    assert channel.values.tolist() == [1, 0, UNKNOWN, 1, UNKNOWN, 0, 1]


def test_the_users_own_words_and_threshold():
    keys = {"quantity": "occupancy", "on": ["Belegt", 1], "off": [2, "frei"]}
    assert one(cells(["belegt", 2, 1, "Frei"]), **keys).values.tolist() == [1, 0, 1, 0]
    keys = {"quantity": "light_state", "logger": {"on_above": 300}}
    assert one(cells([0, 299, 420, -999]), **keys).values.tolist() == [0, 0, 1, UNKNOWN]


@pytest.mark.parametrize(
    ("content", "sensor", "keys", "lux"),
    [
        (cells([10], "Light (fc)"), "Light (fc)", {}, 107.639),
        (cells([10], "desk_fc"), "desk_fc", {}, 107.639),
        (cells([10]), "lux", {"logger": {"unit": "fc"}}, 107.639),
        (cells([10], "a").replace("\n", "\n,foot-candles\n", 1), "a", {}, 107.639),
        (cells(["a,10,fc"], "id,v,unit"), "a", {"sensor": "id", "value": "v"}, 107.639),
        (cells([10], "FC-3 light"), "FC-3 light", {}, 10),
        (cells(["10 lx"]), "lux", {}, 10),
        (cells([-0.4]), "lux", {}, 0),
    ],
)
def test_units(content, sensor, keys, lux):
    assert one(content, sensor, **keys).values.tolist() == [pytest.approx(lux)]


@pytest.mark.parametrize(
    ("content", "quantity", "cause"),
    [
        (cells(["on", "standby"] * 9), "occupancy", "such as 'standby'"),
        (cells(["on", "off"]), "illuminance", "such as 'on', which are not numbers"),
        (cells(LUX), "light_state", "like a meter's total"),
        (cells(LUX) + cells(LUX + 1), "illuminance", "several rooms"),
    ],
)
def test_a_sensor_that_makes_no_sense_is_left_out_with_its_cause(content, quantity, cause):
    channels, (problem,) = read(content, quantity=quantity)
    assert (channels, cause in problem) == ([], True)


def two_sheets(file):
    with pd.ExcelWriter(file) as book:
        for room in ("210", "211"):
            FRAME.to_excel(book, sheet_name=room)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (wide().replace("time", "Times"), "no column 'time'. Did you mean 'Times'?"),
        (wide().replace("23:10:00", "23:70:00"), "Line 4 has '2024-03-04 23:70:00'"),
        (wide().replace("2024-03-04 23:10:00", ""), "Line 4 has ''"),
        (wide().replace("37.5", "37,5", 1), "Line 3 has more cells"),
        (wide() + FRAME[["time", "lux", "temp"]].to_csv(index=False), "Line 42 begins a second"),
        (wide(LOCAL.strftime("%m/%d/%Y %H:%M"))[:300], "date order is ambiguous"),
        (wide(LOCAL + pd.Timedelta(days=5, hours=2)), "02:05:00 does not exist in America/Chicago"),
        (wide(LOCAL.date), "no time of day"),
        (as_bytes(FRAME.to_parquet)[:-20], "cut off"),
        (as_bytes(two_sheets), "Several sheets hold readings (210, 211)"),
        ("a,b\n1,2\n", "No column of dates"),
        ("", "empty"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(ExportError, match=re.escape(cause)):
        read(content)


def test_a_row_that_is_still_being_written_is_left_for_later():
    assert len(one(wide() + f"{datetime(2024, 3, 5)}"[:7]).values) == len(LUX)


def test_a_file_past_the_limits_is_refused_unread(monkeypatch):
    monkeypatch.setattr(rows, "MAX_TABLE_ROWS", 39)
    with pytest.raises(ExportError, match="more than 39 rows"):
        read(as_bytes(FRAME.to_parquet))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_survey_finds_the_series_in_each_layout(name):
    content = LAYOUTS[name][0]
    found = survey(io.BytesIO(content.encode() if isinstance(content, str) else content), None)
    copies = 2 if name == "joined" else 1
    assert (40 * copies, LUX.sum() * copies) in [
        (each.readings, each.sum) for each in found.sensors
    ]


def test_names_and_digits_that_look_alike_are_the_same():
    long = "time,name,value\n2024-03-04 10:00,Bu\u0308ro 1,5\n2024-03-04 10:05,Büro\xa01,\uff17\n"
    assert one(long, "Büro 1", sensor="name", value="value").values.tolist() == [5, 7]


@pytest.mark.parametrize(
    ("values", "quantity", "key"),
    [([1, 2], "occupancy", "`off`"), ([0, 0.0004], "light_state", "`on_above`")],
)
def test_numbers_that_need_a_key_say_which(values, quantity, key):
    hours = pd.date_range("2024-01-01", periods=24, freq="h")
    content = pd.DataFrame({"time": hours, "lux": values * 12}).to_csv(index=False)
    assert key in read(content, quantity=quantity)[1][0]
    mended = one(content, quantity=quantity, on=1, off=2, logger={"on_above": 0.0001})
    assert sorted(mended.values[:2]) == [0, 1]


def test_a_damaged_row_with_the_time_columns_number_is_not_taken_for_a_header():
    rows = [f"{n},2024-03-04 10:{n}:00,5,6" for n in range(10, 20)]
    assert find_layout(["2,damaged", *rows], "2").headings == ["1", "2", "3", "4"]
