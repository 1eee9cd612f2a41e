import json
import shutil

import pandas as pd
import pytest

from bpm_tasks._util.resources import DATA
from tests.design.energyplus import WEATHER, lighting_kwh, needs_energyplus
from tests.design.samples import lines

WATTS = 120


def simulate(lab, out, *words):
    if "--daylight" not in words:
        (out.parent / "lux.csv").write_text(lines("{v}"))
        words += ("--daylight", out.parent / "lux.csv")
    lab.bpm("simulate", "room", "--watts", WATTS, "--years", 20, "--out", out, *words)
    return json.loads((out / "summary.json").read_text())


def test_the_files_agree_and_a_seed_repeats_them(finished, tmp_path):
    summary = simulate(finished, tmp_path / "a", "--seed", 3)
    simulate(finished, tmp_path / "b", "--seed", 3)
    for name in ("schedule.csv", "lights.idf", "summary.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    shares = pd.read_csv(tmp_path / "a/schedule.csv")["lit_fraction"]
    assert len(shares) == 8760
    assert shares.sum() * WATTS / 1000 == pytest.approx(summary["schedule"]["kwh"], abs=0.01)
    kwh = summary["augmented"]["kwh"]
    assert kwh["low"] < summary["schedule"]["kwh"] < kwh["high"]
    assert (summary["presence"]["weekdays"], summary["presence"]["weekend_days"]) == (15, 6)


def test_a_design_with_no_office_takes_the_standard_day(lab, tmp_path):
    shutil.copy(DATA / "paper_experiment.csv", lab.root / "ive.csv")
    lab.configure('[offices.room]\nexperiment = "ive.csv"\n')
    summary = simulate(lab, tmp_path / "year", "--alpha", 1)
    assert summary["presence"]["source"] == "standard"
    assert summary["decisions"]["office"] == 0 < summary["decisions"]["experiment"]
    assert summary["follows_presence"]["lit_hours"]["mean"] == 260 * 7.5
    assert summary["replay"] is None


def test_the_existing_bpm_alone_gives_the_existing_bpms_hours_in_a_windowless_design(
    finished, tmp_path
):
    (tmp_path / "dark.txt").write_text("0\n" * 8760)
    options = "--daylight", tmp_path / "dark.txt", "--presence", "standard", "--alpha", 0
    summary = simulate(finished, tmp_path / "year", *options)
    ours, published = (summary[name]["lit_hours"]["mean"] for name in ("augmented", "existing"))
    assert published == pytest.approx(260 * (7.5 + 0.5 * 0.914 + 0.614), rel=0.01)
    assert ours == pytest.approx(published, rel=0.03)


def test_it_says_how_much_of_the_year_is_beyond_the_observed_daylight(finished, tmp_path):
    (tmp_path / "sun.txt").write_text("300\n" * 4380 + "9000\n" * 4380)
    summary = simulate(finished, tmp_path / "year", "--daylight", tmp_path / "sun.txt")
    assert summary["outside_observed_daylight"] == pytest.approx(0.5, abs=0.03)


@needs_energyplus
def test_energyplus_uses_the_same_energy_in_the_same_hours(finished, tmp_path):
    out = tmp_path / "year"
    options = "--daylight", WEATHER, "--daylight-factor", "2%", "--zone", "Office 1"
    summary = simulate(finished, out, *options)
    hourly_kwh = lighting_kwh(out, ["Office 1"])["Office 1"].to_numpy()
    print(f"EnergyPlus {hourly_kwh.sum():.3f} kWh, ours {summary['schedule']['kwh']:.3f} kWh")
    assert hourly_kwh.sum() == pytest.approx(summary["schedule"]["kwh"], rel=0.01)
    shares = pd.read_csv(out / "schedule.csv")["lit_fraction"].to_numpy()
    assert hourly_kwh == pytest.approx(shares * WATTS / 1000, abs=1e-6)
