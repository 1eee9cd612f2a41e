import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight import read_daylight
from bpm_tasks.design.energyplus import lights_idf
from bpm_tasks.design.timetable import read_timetable
from bpm_tasks.design.year import Year
from bpm_tasks.design.zone import Zone


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "input").write_text(text)
        return tmp_path / "input"

    return save


def test_a_leap_year_keeps_its_day(saved):
    daylight = read_daylight(saved("5\n" * 8784))
    hours = len(daylight.hourly_lux)
    assert "8784," in lights_idf(Year.lasting(hours, "UTC"), {"room": Zone(daylight, 100)}, "a.csv")
    with pytest.raises(UserError, match="2017 has 8,760 hours"):
        Year.lasting(hours, "UTC", 2017)


def test_a_timetable_gives_each_day_its_stays(saved):
    week = read_timetable(saved("Day;From;Until\nweekdays;8:30;12:00\nFri;1 PM;24:00\n"))
    stays = [days[0].tolist() for days in week.days_by_weekday]
    assert stays == [[[8.5, 12]]] * 4 + [[[8.5, 12], [13, 24]], [], []]


@pytest.mark.parametrize("row", ["someday,8:00,9:00", "mon,9:00,5:00", "mon,8:00,25:00"])
def test_a_bad_timetable_is_refused_by_row(saved, row):
    with pytest.raises(UserError, match="row 2"):
        read_timetable(saved(f"day,from,until\n{row}\n"))


@pytest.mark.parametrize("zone", ["a,b", "a;Zone", "a!", "a\nb", " "])
def test_a_zone_cannot_become_idf_syntax(zone):
    with pytest.raises(UserError, match="no name for EnergyPlus"):
        lights_idf(Year(2017, "UTC"), {"room": Zone(None, 100, energyplus_zone=zone)}, "a.csv")
