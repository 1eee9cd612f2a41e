"""`bpm study`, on a design with twelve simulated participants and no office."""

import re

import numpy as np
import pandas as pd
import pytest

import bpm_tasks
from bpm_tasks._util.errors import UserError
from bpm_tasks.design.study_file import read_study
from bpm_tasks.design.years import EXPECTED, LIT_HOURS, SWEPT
from tests.design.energyplus import WEATHER, lighting_kwh, needs_energyplus
from tests.design.studies import ZONES, add_design, against_the_truth, study

PRESENT_H, EXITS = 260 * 7.5, 260 * 4
DIM = '[zones.dim]\ndaylight = "dim.csv"\n'


@pytest.fixture
def lab(lab):
    lab.everyone = add_design(lab, seed=0)
    return lab


def test_the_mean_is_near_the_truth_and_each_band_holds_the_people(lab):
    """One seed. `make bench ARGS=studies` has twenty others."""
    _, results = study(lab, f"alpha = 1\n{ZONES}")
    found = against_the_truth(results, lab.everyone)
    assert (found["error"].abs() <= 0.12).all(), found
    assert (found["held"] >= 10).all(), found


def test_options_share_their_people_and_each_control_does_its_part(lab):
    options = """
        [options.base]
        [options.same]
        [options.occupancy]
        control = "occupancy"
        off_after_min = 10
        [options.vacancy]
        control = "vacancy"
        [options.dimmed]
        dim_to_lux = 500
        least_power = "20%"
        [options.brighter]
        zones.dim.daylight = "bright.csv"
    """
    shown, results = study(lab, ZONES + options, "--years", 24)
    assert results.loc["same"].equals(results.loc["base"])
    assert not results.loc["same"].filter(like="saving").any(axis=None)
    automatic = results.loc["occupancy"].drop("all")[["lit_hours", "kwh_low", "kwh_high"]]
    assert automatic.to_numpy() == pytest.approx(PRESENT_H + EXITS * 10 / 60)
    assert results.loc[("vacancy", "windowless"), "lit_hours"] <= PRESENT_H + EXITS / 4
    assert results.loc["dimmed", "lit_hours"].equals(results.loc["base", "lit_hours"])
    saved = results["saving_kwh"].unstack()
    assert saved.loc["dimmed", "windowless"] == saved.loc["brighter", "bright"] == 0
    assert saved.loc["brighter", "dim"] > results.loc[("base", "dim"), "kwh"] / 3
    assert results.loc[("dimmed", "all"), "saving_low"] > 0
    for option, rows in results.groupby("option"):
        schedules = pd.read_csv(lab.root / f"out/{option}/schedules.csv", index_col=0)
        kwh = rows["kwh"].droplevel("option")
        assert schedules.sum().to_dict() == pytest.approx(kwh.drop("all").to_dict(), abs=0.01)
        assert kwh["all"] == pytest.approx(kwh.drop("all").sum(), abs=0.01)
    least = results.xs("all", level="zone")["kwh"].idxmin()
    assert shown.startswith(f"Option {least} uses least")
    assert "each year draws its share α from 0 to 1" in shown
    report = (lab.root / "out/report.html").read_text()
    for words in (f"Option {least} uses least", "α = 0.75", "Lightswitch-2002", "follow presence"):
        assert words in report


def test_the_totals_band_narrows_with_more_zones_but_keeps_the_shared_doubt(lab):
    zones = "".join(DIM.replace("zones.dim", f"zones.z{number}") for number in range(16))
    _, results = study(lab, f"alpha = 1\n{zones}", "--years", 40)
    widths = (results["kwh_high"] - results["kwh_low"]) / results["kwh"]
    one = widths["base"].drop("all").median()
    assert one / 4 < widths["base", "all"] < one / 1.5


def test_many_zones_shared_among_processes_give_the_same_and_a_sweep_near_it(lab, monkeypatch):
    zones = "".join(DIM.replace("zones.dim", f"zones.z{number}") for number in range(10))
    (file := lab.root / "study.toml").write_text(f'office = "new"\nwatts = 1\nalpha = 1\n{zones}')
    with bpm_tasks.open_lab(lab.root) as opened:
        alone = opened.study(file, years=24)
        monkeypatch.setattr("bpm_tasks.design.study.process_count", lambda *_: 2)
        assert opened.study(file, years=24).results.equals(alone.results)
    lit_hours = alone.figures("base")[..., LIT_HOURS].mean(axis=0)
    assert lit_hours[SWEPT][-1] == pytest.approx(lit_hours[EXPECTED], rel=0.02)


def test_a_zones_factor_moves_its_result(lab):
    flags = "--factor", "blinds=open,closed"
    add_design(lab, 1, *flags, keys='factors = ["blinds"]', blinds_factor=2)
    options = '[options.open]\nfactors.blinds = "open"\n[options.closed]\nfactors.Blinds = "Closed"'
    _, results = study(lab, f"alpha = 1\n{DIM}{options}", "--years", 24)
    assert results.loc[("closed", "dim"), "kwh"] > 1.05 * results.loc[("open", "dim"), "kwh"]
    with pytest.raises(AssertionError, match="Zone dim of option base: blinds is 'half'"):
        study(lab, f'{DIM}factors.blinds = "half"')


def test_a_logged_office_gives_its_own_model_to_a_study_and_its_alpha_to_a_design(trained):
    np.savetxt(trained.root / "dim.csv", np.full(8760, 250))
    trained.append('[offices.new]\nexperiment = "ive.csv"\n')
    alpha = trained.status()["offices"]["room"]["augmented"]["alpha"]
    assert f"logged offices chose: α = {alpha:g}." in study(trained, DIM, "--years", 5)[0]
    both = 'office = ["room", "new"]\nwatts = 50\n'
    shown, _ = study(trained, DIM, "--years", 5, heading=both)
    assert "The occupant of room follows its augmented BPM" in shown
    assert "With only 2 people" in shown


@needs_energyplus
def test_energyplus_uses_each_zones_energy_in_five_zones(lab):
    factors = {"North 1": 1, "south": 4, "east": 2.5, "west": 2, "core": 0.1}
    zones = "".join(f'[zones."{z}"]\ndaylight_factor = "{f}%"\n' for z, f in factors.items())
    options = "[options.base]\n[options.dimmed]\ndim_to_lux = 500\n"
    lab.edit("UTC", "America/Chicago")
    _, results = study(lab, f'daylight = "{WEATHER}"\n{zones}{options}', "--years", 50)
    for option in ("base", "dimmed"):
        theirs = lighting_kwh(lab.root / "out" / option, factors).sum()
        ours = results.loc[option, "kwh"].drop("all")
        print(option, (theirs / ours - 1).abs().max())
        assert theirs.to_dict() == pytest.approx(ours.to_dict(), rel=0.01)


def read(folder, text):
    for name, lux in (("a", 100), ("b", 700)):
        np.savetxt(folder / f"{name}.csv", np.full(8760, lux), "%d")
    (folder / "study.toml").write_text(f'office = "new"\n{text}')
    return read_study(folder / "study.toml")


def test_an_options_zone_beats_the_option_which_beats_the_zone_and_the_study(tmp_path):
    options = read(
        tmp_path,
        """watts = 1
        daylight = "a.csv"
        control = "Manual"
        zones = { x = { watts = 2, factors = { task = "desk" } }, y = {} }
        options.base = {}
        options.new = { watts = 3, off_after_min = 5, factors = { blinds = true }, zones.y = { watts = 4, daylight = "b.csv" } }
        """,  # noqa: E501
    ).options
    assert [zone.watts for option in options.values() for zone in option.values()] == [2, 1, 3, 4]
    assert [zone.daylight.hourly_lux[0] for zone in options["new"].values()] == [100, 700]
    assert options["new"]["x"].factors == {"task": "desk", "blinds": "true"}
    assert [option["x"].timer_min(20) for option in options.values()] == [None, 5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("zones.x.wats = 5", "did you mean `watts`"),
        ('zones.x.daylight = "a.csv"', "zone x of option base: `watts` is missing"),
        ("zones.All = {}", "that one is taken"),
        ("zones = { x = {}, X = {} }", "that one is taken"),
        ('zones."=x" = {}', "begins with a letter or digit"),
        ('zones."x;Zone" = {}', "no comma, semicolon"),
        ('zones.x = {}\noptions."../up" = {}', "the option '../up'"),
        ("zones.south = {}\noptions.a.zones.suoth.watts = 1", "Did you mean 'south'?"),
        ('zones.x = { control = "manual", off_after_min = 5 }', "needs the `control`"),
        ("zones.x.least_power = 10", "less than or equal to 1"),
        ("zones.x.least_power = 1", 'Write "1%" or "100%"'),
        ('zones.x.least_power = "ten%"', 'such as "10%"'),
        ("zones.x.dim_to_lux = true", "a number, not true"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('off_after_min = 9\noptions = { a = {}, b.control = "vacancy" }', "option a: It shares"),
        ('least_power = "5%"', "does nothing without `dim_to_lux`"),
        ('energyplus_zone = "Office, south"', "Office, south"),
    ],
)
def test_keys_that_would_not_do_what_was_meant_are_refused(tmp_path, keys, cause):
    (tmp_path / "dark.txt").write_text("0\n" * 8760)
    zone = 'zones.x = { watts = 1, daylight = "dark.txt", presence = "Standard" }'
    (tmp_path / "study.toml").write_text(f'office = "new"\n{zone}\n{keys}')
    with pytest.raises(UserError, match=re.escape(cause)):
        read_study(tmp_path / "study.toml")


def test_a_year_in_utc_is_refused_for_a_site_elsewhere(lab):
    hours = pd.date_range("2017-01-01", periods=8760, freq="h", tz="UTC", name="time")
    pd.Series(300, hours, name="lux").to_csv(lab.root / "dim.csv")
    study(lab, DIM, "--years", 2)
    lab.edit("UTC", "America/Chicago")
    words = lab.root / "study.toml", "--out", lab.root / "out"
    assert "marked as UTC" in lab.bpm("study", *words, ok=False).stderr
