"""Exports from public repositories, against values computed with knowledge of each format."""

import json

import pytest

from bpm_tasks.exports import ExportError, read_export
from tests.shared import SHARED, needs_shared

pytestmark = needs_shared

FILES = SHARED / "hobo" / "files"
EXPECTED = json.loads((SHARED / "hobo" / "expected.json").read_text()) if SHARED.is_dir() else {}
NO_ZONE = ("unknown_zone", {"timezone": "Pacific/Tahiti"})
NEEDS_SETTING = {
    "connect-ambiguous-one-day.csv": ("ambiguous_date_order", {"date_order": "mdy"}),
    "pendant-tab-dmy-dashes-split.txt": ("ambiguous_date_order", {"date_order": "dmy"}),
    "connect-long-zone-name.csv": NO_ZONE,
    "connect-long-zone-name.xlsx": NO_ZONE,
    "pendant-hand-edited-header-na.csv": NO_ZONE,
    "pendant-swedish-fm-em.csv": NO_ZONE,
    "pendant-tab-noquotes-no-offset.txt": NO_ZONE,
}
REFUSED = {"mobile-decimal-comma-mangled.csv": "damaged", "ux90-native-binary.hobo": "native_file"}


def refusal(name):
    with pytest.raises(ExportError) as caught:
        read_export(FILES / name)
    return caught.value.kind


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - REFUSED.keys()))
def test_file_gives_its_values(name):
    expected, options = EXPECTED[name], {}
    if name in NEEDS_SETTING:
        kind, options = NEEDS_SETTING[name]
        assert expected["ambiguous"]
        assert refusal(name) == kind
    summary = {row["quantity"]: row for row in read_export(FILES / name, **options).summary()}
    assert summary.keys() == expected["channels"].keys()
    for quantity, channel in expected["channels"].items():
        row = summary[quantity]
        assert (row["serial"], row["count"]) == (expected["serial"], channel["count"])
        assert row["sum"] == pytest.approx(channel["sum"], abs=1e-3)
        for end in ("first", "last") if row["count"] else ():
            assert row[end].startswith(channel[f"{end}_local"] + (expected["utc_offset"] or ""))


def test_every_other_file_is_refused_for_its_cause():
    names = {path.name for path in FILES.iterdir()} - EXPECTED.keys() | REFUSED.keys()
    assert {name: refusal(name) for name in names} == {
        name: REFUSED.get(name, "no_useful_channel") for name in names
    }


@pytest.mark.parametrize(
    ("name", "heading", "first"),
    [
        ("details-column-24h.csv", "Event, Event", "2019-03-26T17:00:00-06:00"),
        ("details-column-fractional-seconds.csv", "(1.0), Units", "2011-04-06T11:30:21-06:00"),
        ("double-space-before-pm.csv", "Temp, °C", "2014-09-16T14:00:00-07:00"),
        ("french-semicolon-dmy.txt", "Tension, V", "2019-02-28T15:48:28+01:00"),
        ("french-tab-ymd.txt", "HR, %", "2020-07-15T18:30:27+02:00"),
        ("hobolink-offset-per-row.csv", "W/m²", "2023-06-28T21:40:00-03:00"),
        ("japanese-gozen-gogo.csv", "温度, °C", "2017-05-24T00:00:00+09:00"),
        ("mobile-fixed-offset-header-but-dst.csv", "Temp, (*C)", "2018-06-22T17:00:00-07:00"),
        ("mobile-mx2301.csv", "RH, (%)", "2018-05-03T08:08:23+05:00"),
        ("no-space-before-am.csv", "DO conc, mg/L", "2024-05-07T09:00:00-04:00"),
        ("spanish-mdy-12h.csv", "Pres abs, kPa", "2022-10-12T13:45:00-05:00"),
        ("ymd-2digit-slashes.csv", "Water Temp, °C", "2018-05-24T15:01:00-04:00"),
    ],
)
def test_dialect_of_another_logger_reads_when_a_column_is_light(name, heading, first):
    content = (FILES / name).read_bytes().replace(heading.encode(), b"Light (lux)", 1)
    content = content.replace(b"M,-", b"M,")  # frost is no illuminance
    export = read_export(content, timezone="America/Vancouver", date_order="dmy")
    assert export.summary()[0]["first"] == first
    times_ms = export.channels[0].times_ms
    assert (times_ms[1:] > times_ms[:-1]).all()
