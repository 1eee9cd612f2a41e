from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.demo.loggers import U12_MOST_ROWS
from bpm_tasks.demo.office import simulate_office


@pytest.fixture(scope="module")
def office():
    return simulate_office()


def test_the_seed_fixes_every_byte():
    first, again, other = (list(simulate_office(days=1, seed=s).exports()) for s in (1, 1, 2))
    assert first == again != other


def test_the_office_meets_every_context(office):
    events = office.events
    assert set(events["kind"]) == {"arrival", "leave", "return", "departure"}
    assert set(events["leave"]) == {"none", "short", "long"}
    assert set(events["outdoor"]) == {"dark", "normal", "bright"}
    assert events["work_area_lux"].min() < 10
    assert events["work_area_lux"].max() > 1000
    weekdays = events["occurred_at"].dt.tz_convert(office.timezone).dt.day_of_week
    assert (weekdays >= 5).mean() < 0.15


def test_the_true_arrays_agree_with_the_true_events(office):
    times_ms = office.events["occurred_at"].dt.as_unit("ms").astype("int64")
    soon_after = np.searchsorted(office.times_ms, times_ms + 30_000)
    assert np.array_equal(office.presence[soon_after], office.events["occupied"])
    assert np.array_equal(office.lamp_on[soon_after], office.events["light_on"])


def test_neither_motion_sensor_sees_everything(office):
    door, desk = (logger.motion.at(office.times_ms) for logger in office.devices[:2])
    assert np.array_equal(door | desk, office.presence)
    assert (door & ~desk).any()
    assert (desk & ~door).any()


def test_habits_can_change_at_a_date():
    change = datetime(2016, 9, 28, tzinfo=UTC)
    events = simulate_office(days=8, interval_s=60, habits=lambda now: now.time > change).events
    assert events["light_on"].tolist() == (events["occurred_at"] > change).tolist()


def test_a_file_has_hobowares_layout(office):
    window = next(each for each in office.exports() if "window" in each.file_name)
    title, headings, first, *_, last, end = window.content.decode().split("\r\n")
    assert title == '\ufeff"Plot Title: 10000004"'
    assert headings.startswith('"#","Date Time, GMT-05:00","Temp, °F (LGR S/N: 10000004, SEN')
    assert '"Intensity, lum/ft² (LGR S/N: 10000004, SEN S/N: 10000004)"' in headings
    assert first.startswith("1,09/23/16 12:00:00 AM,")
    assert first.endswith(",0.4,,")
    assert last.startswith("34561,09/25/16 12:00:00 AM,")
    assert (last.endswith("Logged,Logged"), end) == (True, "")


def test_a_u12_is_emptied_before_it_overflows():
    exports = list(simulate_office(days=6).exports(download_every_h=1000))
    assert max(each.content.count(b"\n") - 2 for each in exports) == U12_MOST_ROWS


def test_files_come_day_by_day_dated_as_of_their_download(tmp_path):
    paths = simulate_office(days=3, interval_s=60).write_exports(tmp_path, download_every_h=24)
    midnights = pd.date_range("2016-09-24", periods=3, tz="America/Chicago").repeat(4)
    assert [path.stat().st_mtime for path in paths] == [each.timestamp() for each in midnights]
    assert len(list(tmp_path.iterdir())) == 12


def test_a_download_keeps_one_offset_through_a_change_of_the_clocks():
    office = simulate_office(days=4, start=date(2016, 11, 5), interval_s=60)
    door = [each.content for each in office.exports() if "door" in each.file_name]
    assert [b"GMT-05:00" in content for content in door] == [True, False, False]


@pytest.mark.parametrize("arguments", [{"download_every_h": 0}, {"overlap_s": -1}])
def test_impossible_downloads_are_refused(office, arguments):
    with pytest.raises(ValueError, match="Downloads must"):
        next(office.exports(**arguments))
