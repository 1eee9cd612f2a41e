"""Exports from computers in other languages, and exports that other programs have rewritten."""

import io
import json
import tarfile
from datetime import datetime

import openpyxl
import pytest

from bpm_tasks.exports import ExportError, read_export
from tests.shared import SHARED, needs_shared

HEADER = '"#","Date Time, GMT+02:00","Intensity, Lux (LGR S/N: 77, SEN S/N: 77)"'
MORNING_AND_AFTERNOON = ["2023-03-21T09:05:00+02:00", "2023-03-21T14:30:07+02:00"]


def table(header, *stamps):
    rows = (f"{number},{stamp},{10 * number}.5" for number, stamp in enumerate(stamps, start=1))
    return "\n".join([header, *rows, ""]).encode()


def workbook(**sheets):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def only_channel(content, **options):
    (channel,) = read_export(content, date_order="mdy", **options).summary()
    return channel


def ends(content, **options):
    channel = only_channel(content, **options)
    return [channel["first"], channel["last"]]


@pytest.mark.parametrize(
    "times",
    [
        ("09h5min0s", "14h30min7s"),
        ("09:05:00 dop.", "02:30:07 odp."),
        ("오전 9:05:00", "오후 2:30:07"),
        ("9:05:00 π.μ.", "2:30:07 μ.μ."),
    ],
)
def test_a_local_clock_is_read(times):
    assert ends(table(HEADER, *(f"03/21/23 {time}" for time in times))) == MORNING_AND_AFTERNOON


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ('#,Date,"Time, GMT+02:00",,"Light, lux"', ["02:30:07,xy.", "03:30:07,xy."]),
        ('#,Date,"Time, GMT+02:00","Light, lux"', ["11:30:07", "12:30:07", "01:30:07", "02:30:07"]),
    ],
)
def test_a_twelve_hour_clock_without_known_halves_is_refused(header, times):
    with pytest.raises(ExportError, match="12-hour clock"):
        read_export(table(header, *(f"03/21/23,{time}" for time in times)))


@pytest.mark.parametrize("mark", "._")
@pytest.mark.parametrize(("zone", "offset"), [("America/Halifax", "-04"), ("Asia/Dubai", "+04")])
def test_an_offset_that_lost_its_sign_takes_the_labs(mark, zone, offset):
    header = "X.,Date.Time..GMT.04.00,Occupancy..LGR.S.N..77..SEN.S.N..77.".replace(".", mark)
    content = f"{header}\n1,01/21/23 09:05:00,1\n".encode()
    channel = only_channel(content, timezone=zone)
    assert (channel["quantity"], channel["serial"]) == ("occupancy", "77")
    assert channel["first"] == f"2023-01-21T09:05:00{offset}:00"
    for other in (None, "Europe/Paris"):
        with pytest.raises(ExportError, match="lost its sign"):
            read_export(content, timezone=other)


@pytest.mark.parametrize(
    ("heading", "lux"),
    [("Intensity.lum.per.sqft", 113.021), ("Intensity..lum.ft..", 113.021), ("Light.lum.m2", 10.5)],
)
def test_a_dotted_unit_is_read(heading, lux):
    channel = only_channel(table(f"No,Date.Time,{heading}", "03/21/23 09:05"), timezone="UTC")
    assert channel["sum"] == pytest.approx(lux, abs=1e-3)


@pytest.mark.parametrize("date_cell", ["whole", "midnight"])
def test_the_time_cells_offset_counts_whatever_the_date_cell_holds(date_cell):
    moments = [datetime.fromisoformat(each).replace(tzinfo=None) for each in MORNING_AND_AFTERNOON]
    rows = [
        [at, at, 5.5] if date_cell == "whole" else [f"{at:%F} 00:00:00", f"{at:%T}", 5.5]
        for at in moments
    ]
    content = workbook(data=[["Date", "Time, GMT+02:00", "Intensity, Lux"], *rows])
    assert ends(content, timezone="Europe/Paris") == MORNING_AND_AFTERNOON


def test_the_date_that_a_program_gave_the_time_cell_does_not_count():
    stamps = [f"{each[:19]},1899-12-31 {each[11:19]}" for each in MORNING_AND_AFTERNOON]
    header = '#,Date,"Time, GMT+02:00","Intensity, Lux"'
    assert ends(table(header, *stamps), timezone="Europe/Paris") == MORNING_AND_AFTERNOON
    with pytest.raises(ExportError, match="no time of day"):
        read_export(table(header, "2023-03-21,2024-01-15 09:05:00"))


def test_a_titled_column_of_am_and_pm_shifts_no_reading():
    content = b'Date,Time,Period,"Intensity, Lux","Temp, C"\n2023-03-21,01:00:05,PM,500.5,21.5\n'
    assert only_channel(content, timezone="UTC")["sum"] == 500.5


def test_a_zone_after_an_underscore_counts():
    content = table("no,date_time_utc,light_lux", "2023-03-21 09:05:00")
    assert ends(content, timezone="Asia/Dubai")[0] == "2023-03-21T09:05:00+00:00"


@pytest.mark.parametrize("words", ["Número de serie", "Numéro de série", "Seriennummer"])
def test_the_serial_is_found_in_a_translated_sheet(words):
    rows = [["#", "Fecha/hora (CEST)", "Luz , lux"], [1, datetime(2023, 6, 21, 9, 5), 5.5]]
    assert only_channel(workbook(a=rows, b=[["", words, 4100077]]))["serial"] == "4100077"


@needs_shared
def test_the_invented_exports_give_their_expected_answers():
    with tarfile.open(SHARED / "inputs/exports.tar.xz") as packed:
        files = {
            member.name.rpartition("/")[2]: packed.extractfile(member).read()
            for member in packed
            if member.isfile()
        }
    cases = json.loads(files["expected.json"])
    assert len(cases) == 8
    for name, case in cases.items():
        (expected,), zone = case["expected"], dict(zip(*[iter(case["flags"])] * 2, strict=True))
        (found,) = read_export(files[name], timezone=zone.get("--timezone")).summary()
        assert found == expected | {"sum": pytest.approx(expected["sum"], abs=0.01)}, name
