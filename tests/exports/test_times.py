"""Date order, zones, clock changes and lost seconds."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bpm_tasks.exports import read_export
from tests.exports.samples import HEADER, UX90_HEADER, lines, refusal, stamped, utc
from tests.exports.writer import (
    HOBOCONNECT,
    HOBOMOBILE,
    HOBOWARE,
    epoch_ms,
    regular_times,
    write_export,
    write_workbook,
)

CHICAGO = "America/Chicago"
SPRING, AUTUMN = datetime(2024, 3, 10, 5, tzinfo=UTC), datetime(2024, 11, 3, 4, tzinfo=UTC)
EXCEL = replace(HOBOWARE, stamp="%m/%d/%Y %H:%M")


@pytest.mark.parametrize(
    "stamp",
    [
        "01/18/24 03:04:05 PM",
        "1/18/2024 3:04:05PM",
        "01/18/24 03:04:05  pm",
        "1/18/2024 3:04:05\u202fPM",
        "18.01.2024 15.04.05",
        "2024-01-18T15:04:05",
        "2024-01-18T21:04:05Z",
        "2024-01-18 22:04:05 +01:00",
        "2024/01/18 午後 03:04:05",
        "2024年1月18日 15:04:05",
        "18-Jan-24 15:04:05",
        '"January 18, 2024 3:04:05 PM"',
        "01/18/24 03:04:05.5 em",
    ],
)
def test_spellings_of_one_moment(stamp):
    assert utc(stamped(stamp)) == ["2024-01-18T21:04:05"]


def test_midnight_settles_the_order_whatever_the_setting():
    content = stamped("02/03/17 23:59:50", "02/03/17 23:59:55", "02/04/17 00:00:00")
    assert utc(content, date_order="dmy")[0] == "2017-02-04T05:59:50"


def test_one_day_needs_a_setting_and_the_loggers_own_wins():
    content = stamped("02/03/17 10:00:00", "02/03/17 10:00:05")
    assert refusal(content, "date_order") == "ambiguous_date_order"
    assert utc(content, date_order="mdy")[0] == "2017-02-03T16:00:00"
    assert utc(content, date_order="mdy", date_order_by_serial={"11": "dmy"})[0] == (
        "2017-03-02T16:00:00"
    )


def test_two_visits_a_month_apart_are_not_taken_for_two_days():
    content = stamped(*(f"0{m}/05/2017 10:00:0{s}" for m in (1, 2) for s in (0, 5)))
    assert refusal(content) == "ambiguous_date_order"


def test_state_logger_is_settled_by_a_silent_night():
    content = lines(UX90_HEADER, "1,02/03/17 17:00:07,0,0", "2,02/04/17 08:00:00,1,1")
    assert utc(content) == ["2017-02-03T23:00:07", "2017-02-04T14:00:00"]


@pytest.mark.parametrize("stamp", ["01/01/1970 00:00:00", "13/13/2024 10:00", "01/18/24 25:00"])
def test_impossible_stamp(stamp):
    assert refusal(stamped("01/18/24 10:00", stamp)) == "damaged"


def test_workbook_with_unformatted_dates():
    rows = [["Date-Time (Utc)", "Light (lux)"], [45309.5, 1]]
    assert utc(write_workbook({"Data": rows})) == ["2024-01-18T12:00:00"]


def test_workbook_whose_days_and_months_were_swapped():
    stamps = [datetime(2024, 12, 1, 23, 55), "13/01/2024 00:00", "13/01/2024 00:05"]
    header = ["Date Time, GMT+01:00", "Intensity, Lux"]
    assert refusal(write_workbook({"Data": [header, *([s, 1] for s in stamps)]})) == "damaged"
    stamps = [datetime(2024, 3, 1, 23, 50), datetime(2024, 3, 1, 23, 55), datetime(2024, 4, 1)]
    assert refusal(write_workbook({"Data": [header, *([s, 1] for s in stamps)]})) == "damaged"


@pytest.mark.parametrize(
    ("zone", "timezone", "hour"),
    [
        ("(EST)", None, 15),
        ("(Eastern Daylight Time)", None, 14),
        ("(EST)", CHICAGO, 15),
        ("(CST)", "Asia/Shanghai", 2),
        ("(CET/CEST)", CHICAGO, 9),
        ("(Europe/Berlin)", None, 9),
        ("(GMT+9)", None, 1),
        ("(Central Standard Time)", CHICAGO, 16),
        ("", CHICAGO, 16),
    ],
)
def test_zone_in_the_heading(zone, timezone, hour):
    content = stamped("01/18/2024 10:00:00", header=f"#,Date-Time {zone},Light (lux)")
    assert utc(content, timezone=timezone) == [f"2024-01-18T{hour:02}:00:00"]


@pytest.mark.parametrize(
    ("zone", "timezone"),
    [
        ("", None),
        ("(IST)", None),
        ("(Tahiti Time)", None),
        ("", "Chicago"),
        ("(Pacific Standard Time)", CHICAGO),
    ],
)
def test_unknown_zone(zone, timezone):
    content = stamped("01/18/2024 10:00:00", header=f"#,Date-Time {zone},Light (lux)")
    assert refusal(content, "--timezone", timezone=timezone) == "unknown_zone"


@pytest.mark.parametrize("start", [SPRING, AUTUMN])
@pytest.mark.parametrize("step_s", [5, 600, 3600])
@pytest.mark.parametrize(
    "dialect",
    [
        HOBOWARE,
        HOBOCONNECT,
        HOBOMOBILE,
        replace(HOBOCONNECT, stamp="%m/%d/%Y %H:%M"),
        replace(HOBOMOBILE, wall_clock=CHICAGO),
        replace(HOBOCONNECT, stamp_headings=("Date Time",)),
    ],
)
def test_clock_change(dialect, step_s, start):
    times = regular_times(6 * 3600 // step_s, step_s, start)
    content = write_export(times, [1.0] * len(times), dialect)
    (channel,) = read_export(content, timezone=CHICAGO, date_order=dialect.order).channels
    assert channel.times_ms.tolist() == epoch_ms(times)


def test_hoboware_without_an_offset_keeps_its_first_one():
    times = regular_times(36, 600, SPRING)
    content = write_export(times, [1.0] * 36, replace(HOBOWARE, stamp_headings=("Date Time",)))
    assert read_export(content, timezone=CHICAGO).channels[0].times_ms.tolist() == epoch_ms(times)


def test_stated_offset_with_a_jumping_clock_needs_the_zone():
    dialect = replace(HOBOMOBILE, wall_clock=CHICAGO)
    content = write_export(regular_times(36, 600, AUTUMN), [1.0] * 36, dialect)
    assert refusal(content, "jumps by an hour") == "unknown_zone"


def test_file_inside_the_repeated_hour():
    content = stamped(
        "2024-11-03 01:10:00", "2024-11-03 01:15:00", header="#,Date-Time (CST/CDT),Light (lux)"
    )
    assert refusal(content, "occurs twice") == "ambiguous_time"


def test_summary_gives_each_end_its_own_offset():
    content = write_export(regular_times(7, 3600, AUTUMN), [1.0] * 7, HOBOCONNECT)
    (row,) = read_export(content).summary()
    assert (row["first"], row["last"]) == ("2024-11-02T23:00:00-05:00", "2024-11-03T04:00:00-06:00")


def test_rows_sorted_newest_first():
    times = regular_times(36, 600, AUTUMN)[::-1]
    (channel,) = read_export(write_export(times, [1.0] * 36, HOBOCONNECT)).channels
    assert channel.times_ms.tolist() == epoch_ms(times)


def test_lost_seconds_that_row_order_cannot_restore():
    times = regular_times(60)
    del times[30]
    assert refusal(write_export(times, [1.0] * 59, EXCEL), "Excel") == "seconds_lost"
    assert refusal(write_export(regular_times(9, 45), [1.0] * 9, EXCEL)) == "seconds_lost"
    changes = lines(UX90_HEADER, "1,1/18/2024 9:00,0,1", "2,1/18/2024 9:00,,0")
    assert refusal(changes) == "seconds_lost"


def test_a_repeated_row_is_not_lost_seconds():
    stamps = [f"01/18/24 10:0{minute}:00" for minute in (0, 1, 1, 2)]
    assert [time[-5:] for time in utc(stamped(*stamps, header=HEADER))] == (
        ["00:00", "01:00", "01:00", "02:00"]
    )
