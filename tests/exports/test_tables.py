"""Columns, numbers and rows, as people leave them."""

import pytest

from bpm_tasks.exports import read_export
from tests.exports.samples import HEADER, UX90_HEADER, lines, refusal, stamped, values

T1, T2, T3 = (f"01/18/24 10:00:{second:02}" for second in (0, 5, 10))
T1_MS = 1_705_593_600_000


def test_state_channels_span_their_own_loggers_rows():
    content = lines(
        '"Plot Title: 33"',
        f'{UX90_HEADER},"Counts, # (LGR S/N: 33)"',
        f"1,{T1},1.00,0.00,",
        f"2,{T2},,1.00,",
        f"3,{T3},,,4",
    )
    light, occupancy = read_export(content).channels
    assert (light.quantity, light.serial, light.values.tolist()) == ("light_state", "22", [1])
    assert (occupancy.quantity, occupancy.values.tolist()) == ("occupancy", [0, 1])
    assert light.span_ms == occupancy.span_ms == (T1_MS, T1_MS + 5000)
    assert light.resolution == 0


def test_derived_and_own_columns_are_passed_over():
    header = f'{HEADER},"Avg: Intensity, Lux (LGR S/N: 11)",corrected lux,Occupancy'
    (channel,) = read_export(lines(header, f"1,{T1},1.5,9,9,yes")).channels
    assert channel.values.tolist() == [1.5]


def test_two_loggers_of_one_quantity():
    export = read_export(lines(f'{HEADER},"Intensity, lum/ft² (LGR S/N: 12)"', f"1,{T1},1.5,2.0"))
    assert [(row["serial"], row["sum"]) for row in export.summary()] == [
        ("11", 1.5),
        ("12", 21.5278),
    ]
    assert [channel.resolution for channel in export.channels] == pytest.approx([0.1, 1.07639])


def test_empty_light_column():
    export = read_export(lines("#,Date-Time,Temp (°C),Light (lux)", "1,01/02/2024 10:00,20,"))
    assert export.channels[0].span_ms is None
    assert export.summary() == [
        {
            "quantity": "illuminance",
            "serial": None,
            "count": 0,
            "first": None,
            "last": None,
            "sum": 0,
        }
    ]


@pytest.mark.parametrize(
    ("headings", "kind"),
    [
        ('"Temp, °C"', "no_useful_channel"),
        ('"Light, % (LGR S/N: 22)"', "runtime_mode"),
        ("Occupancy Runtime (LGR S/N: 22)", "runtime_mode"),
        ("Intensity", "unknown_unit"),
        ("Light (lux),Light (lux)", "duplicate_channel"),
        ("Light", "damaged"),
    ],
)
def test_headings_that_are_refused(headings, kind):
    assert refusal(stamped(T1, header=f'#,"Date Time, GMT-06:00",{headings}')) == kind


@pytest.mark.parametrize(
    "header",
    [
        "#,Date Time, GMT-06:00,Intensity, Lux (LGR S/N: 11, SEN S/N: 11)",
        '"#,""Date Time, GMT-06:00"",""Intensity, Lux (LGR S/N: 11)""";;',
        '"#\t""Date Time"," GMT-06:00""\t""Intensity"," Lux (LGR S/N: 11)""\tStopped"',
        f"Measured by the lab\nDate:,2024-02-01\n\n{HEADER}\n,,",
    ],
)
def test_mangled_headers(header):
    (channel,) = read_export(stamped(T1, header=header)).channels
    assert (channel.serial, channel.times_ms[0], channel.values[0]) == ("11", T1_MS, 1.5)


def test_details_events_blanks_and_a_footer():
    content = lines(
        f"{HEADER},Host Connected",
        f"1,{T1},1.5,,Details",
        f'2,{T2},NA,Logged,Series: Intensity, Lux, 5" from the wall',
        "",
        f"3,{T3},2.5",
        f"4,{T3},-888.88,",
        ",Average,2.0,",
    )
    export = read_export(content)
    assert export.channels[0].values.tolist() == [1.5, 2.5]
    assert len(export.notes) == 2


@pytest.mark.parametrize("cell", ["12x", "-3.0", "2000000.1", "1e999", "inf", "5,166.7", '"1,5"'])
def test_bad_reading_names_its_line(cell):
    assert refusal(lines(HEADER, f"1,{T1},1.5", f"2,{T2},{cell}"), "line 3") == "damaged"


def test_decimal_comma_that_shifts_cells_into_an_event_column():
    assert refusal(lines(f"{HEADER},Stopped", f"1,{T1},1,5,"), "shifted") == "damaged"


def test_lone_thousands_mark_is_settled_by_other_columns_or_refused():
    header = "Date Time, GMT-06:00;Temp;Intensity, Lux"
    assert values(lines(header, f"{T1};21,5;1.234")) == [1234]
    assert values(lines(header, f"{T1};21.5;1.234")) == [1.234]
    assert refusal(lines(header, f"{T1};21;1.234")) == "ambiguous_number"


def test_reading_without_a_time():
    assert refusal(stamped(T1, "", T3), "line 3") == "damaged"
    assert refusal(stamped(T1, "########", T3), "line 3") == "damaged"


def test_exports_joined_end_to_end():
    assert values(stamped(T1) + stamped(T2)) == [1.5, 1.5]
    other_logger = stamped(T2, header=HEADER.replace("11", "12"))
    assert refusal(stamped(T1) + other_logger, "second export") == "damaged"


@pytest.mark.parametrize(
    ("earlier", "last", "kept"),
    [
        ("1.5", "22.5", True),
        ("1.5", "22.", False),
        ("1.5", "22", False),
        ("1.50", "22.5", False),
        ("1", "22", False),
        ("1", "0", True),
        ("1", "22,", True),
    ],
)
def test_last_line_without_newline(earlier, last, kept):
    export = read_export(lines(HEADER, f"1,{T1},{earlier}") + f"2,{T2},{last}".encode())
    assert len(export.channels[0].values) == 1 + kept
    assert bool(export.notes) != kept
