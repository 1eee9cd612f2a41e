import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight import read_daylight
from bpm_tasks.design.energyplus import lights_idf
from bpm_tasks.design.timetable import read_timetable
from bpm_tasks.design.year import Year
from tests.design.samples import LUX, epw, lines

LAYOUTS = {
    "bare": lines("{v}"),
    "decimal commas": lines("{v}", "lux\n").replace(".", ","),
    "daysim": lines("{t.month} {t.day} {h:.3f}  {v}"),
    "radiance": lines("{v:e}\t", "#?RADIANCE\nNROWS=8760\nFORMAT=ascii\n\n"),
    "semicolons": lines("{t.month};{t.day};{t.hour};{v}", "m;d;h;lux\n").replace(".", ","),
    "stamps": lines("{t},{v}", "Desk\n\ntime,lux\n"),
    "one row": " ".join(map(str, LUX)),
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "input").write_text(text)
        return tmp_path / "input"

    return save


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_daylight(saved, layout):
    assert read_daylight(saved(LAYOUTS[layout])).hourly_lux == pytest.approx(LUX)


@pytest.mark.parametrize("sensor", ["2", "Desk"])
def test_a_sensor_is_picked_by_number_or_heading(saved, sensor):
    file = saved(lines("7.5,{v}", "door,desk\n"))
    assert read_daylight(file, sensor=sensor).hourly_lux == pytest.approx(LUX)


REFUSALS = {
    "1 door, 2 desk. Pick one": (lines("7.5,{v}", "door,desk\n"), None),
    "hold 8,759 hours": ("5\n" * 8759, None),
    "row 3: the daylight is '-999'": ("5\n5\n-999\n" + "5\n" * 8757, None),
    "row 2: the daylight is 'n/a'": ("5\nn/a\n" + "5\n" * 8758, None),
    "out of order": ("\n".join(lines("{t},{v}").splitlines()[::-1]), None),
    "no numbers": ("", None),
    "needs the room's --daylight-factor": (epw(), None),
    "with its sign": (epw(), "0.02"),
    "row 9: .* both missing": (epw(999999, 9999), "2%"),
    "no diffuse light": (epw(0, 0), "2%"),
    "cannot be read as an EPW": (lines("{v}"), "2%"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_daylight_is_refused_with_its_cause(saved, message):
    text, factor = REFUSALS[message]
    with pytest.raises(UserError, match=message):
        read_daylight(saved(text), factor)


@pytest.mark.parametrize("outdoor_lux", [LUX * 20, 999999, 0])
def test_weather_without_illuminance_falls_back_on_its_radiation(saved, outdoor_lux):
    daylight = read_daylight(saved(epw(outdoor_lux)), "5%")
    assert daylight.hourly_lux == pytest.approx(LUX)
    assert bool(daylight.origin["hours_from_radiation"]) == isinstance(outdoor_lux, int)


def test_a_leap_year_keeps_its_day(saved):
    hours = len(read_daylight(saved("5\n" * 8784)).hourly_lux)
    assert "8784," in lights_idf("room", Year.lasting(hours, "UTC"), 100, None)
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
    with pytest.raises(UserError, match="--zone"):
        lights_idf("room", Year(2017, "UTC"), 100, zone)
