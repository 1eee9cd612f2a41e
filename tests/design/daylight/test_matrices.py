import io

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight import matrices, read_daylight
from tests.design.samples import SEASONAL_LUX as LUX

GRID = np.array([LUX / 2, LUX])
# Reddish light, so that the channels' weights matter: 47.4 × 2 + 119.9 + 11.6 × 0.5 = 220.5.
RGB = GRID[..., None] * [2, 1, 0.5] / 220.5
SUN_UP = np.flatnonzero(LUX)


def as_text(matrix):
    rows = np.atleast_3d(matrix).tolist()
    cells = ("\t".join(" ".join(map("{:e}".format, cell)) for cell in row) for row in rows)
    return "\n".join(cells) + "\n"


def as_npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def radiance(matrix, form="ascii", kind=None, more=""):
    sizes = "NROWS={}\nNCOLS={}\nNCOMP={}\n".format(*np.atleast_3d(matrix).shape)
    body = matrix.astype(kind).tobytes() if kind else as_text(matrix).encode()
    return f"#?RADIANCE\n{more}{sizes}FORMAT={form}\n\n".encode() + body


def hours(times_h):
    return "\n".join(map(str, times_h))


MATRICES = {
    "three channels": lambda: radiance(RGB),
    "an hour a row, from PowerShell": lambda: (
        radiance(GRID.T).decode().replace("\n", "\r\n").encode("utf-16")
    ),
    "few sizes": lambda: "#?RADIANCE\nNROWS=8760\nFORMAT=ascii\n\n" + as_text(GRID.T),
    "float": lambda: radiance(RGB, "float", "<f4"),
    "big-endian double": lambda: radiance(GRID, "double", ">f8", "BigEndian=1\n"),
    "exposed": lambda: radiance(GRID * 4, "float", "<f4", "EXPOSURE=4\n"),
    "just below zero": lambda: as_npy(np.where(GRID, GRID, -0.01)),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_each_matrix_gives_the_same_daylight(saved, kind):
    assert_allclose(read_daylight(saved(MATRICES[kind]()), sensor="2").hourly_lux, LUX, rtol=1e-5)


@pytest.mark.parametrize("write", [as_text, as_npy])
def test_honeybees_results_are_placed_by_its_sun_up_hours(saved, write):
    saved(hours(SUN_UP + 0.5), "results/sun-up-hours.txt")
    file = saved(write(GRID[:, SUN_UP]), "results/__static_apertures__/default/total/room")
    assert_allclose(read_daylight(file, sensor="2").hourly_lux, LUX, rtol=1e-5)
    with pytest.raises(UserError, match="direct sun alone"):
        read_daylight(saved("", "results/__static_apertures__/default/direct/room"))
    saved(hours(SUN_UP[1:] + 0.5), "results/sun-up-hours.txt")
    with pytest.raises(UserError, match=r"holds 4,380 values, but .* lists 4,379"):
        read_daylight(file, sensor="2")


def test_as_many_sun_up_half_hours_as_a_year_has_hours_are_averaged(saved):
    saved(hours(np.add.outer(SUN_UP, [0, 0.5]).ravel()), "sun-up-hours.txt")
    file = saved(as_npy(np.outer(LUX[SUN_UP], [0.5, 1.5]).ravel()))
    assert_allclose(read_daylight(file).hourly_lux, LUX)


def test_part_of_a_year_is_refused_and_a_polar_night_is_not(saved):
    summer = SUN_UP[1200:3000]
    saved(hours(summer + 0.5), "sun-up-hours.txt")
    with pytest.raises(UserError, match="covers only 150 days"):
        read_daylight(saved(as_npy(LUX[summer])))
    polar = np.r_[summer[0] - 20, summer, summer[-1] + 20]
    saved(hours(polar + 0.5), "sun-up-hours.txt")
    assert np.array_equal(
        np.flatnonzero(read_daylight(saved(as_npy(LUX[polar]))).hourly_lux), polar
    )


def test_zones_that_share_a_file_parse_it_once_and_cannot_spoil_it(saved, monkeypatch):
    file = saved(as_npy(GRID))
    read_daylight(file, sensor="2").hourly_lux[:] = 0
    monkeypatch.delattr(matrices, "read_array")
    assert_allclose(read_daylight(file, sensor="1").hourly_lux, LUX / 2)
    assert_allclose(read_daylight(file, sensor="2").hourly_lux, LUX)


REFUSALS = {
    "calls for 17,520 numbers, and 17,519": lambda: radiance(GRID, "float", "f4")[:-3],
    "more than plain numbers": lambda: radiance(GRID[:, :5]) + b"warning - no light",
    "gives W/m², not lux": lambda: radiance(GRID, "float", "f4", "rmtxop -c .265 .67 .065 -\n"),
    "already scaled": lambda: radiance(RGB, "float", "f4", "rmtxop -s 179 -\n"),
    "This is the sky": lambda: radiance(RGB, "float", "f4", "gendaymtx city.wea\n"),
    "a Radiance picture": lambda: radiance(GRID, "32-bit_rle_rgbe", "f4"),
    "red, green and blue with no header": lambda: as_text(RGB[:, :5]),
    "radiation outdoors": lambda: "place X\nweather_data_file_units 1\n1 1 0.5 0 0\n",
    "sun-up-hours.txt beside them": lambda: as_npy(GRID[:, SUN_UP]),
    "NumPy array is cut short": lambda: as_npy(GRID)[:-8],
    "sensor 1, value 1: the daylight is nan": lambda: as_npy(LUX * np.nan),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_bad_matrix_is_refused_with_its_cause(saved, message):
    with pytest.raises(UserError, match=message):
        read_daylight(saved(REFUSALS[message]()))
