import json
import os
import subprocess
import sys

import pytest

from tests.commands import bpm
from tests.labs import u12


def test_run_closes_with_each_ratio_beside_hunt_and_keeps_progress_off_stdout(finished):
    shown, said = finished.first_run.stdout, finished.first_run.stderr
    assert all(f"α = {tenth / 10:g} " in shown for tenth in range(11))
    assert "Hunt" in shown
    assert "Training" in said
    assert "..." not in shown
    assert all(line.endswith("...") or line.startswith("Loaded") for line in said.splitlines())


def test_status_as_json(finished):
    status = finished.status()
    room = status["offices"]["room"]
    augmented = room["augmented"]
    assert augmented["version"] == (
        12 if augmented["calibrated"] else 1 + round(10 * augmented["alpha"])
    )
    assert {"lit_hours", "measured_lit_hours", "existing_lit_hours"} < room["replay"].keys()
    assert room["control"] == {"off_after_min": None}
    assert room["experiment_gain"].keys() == {"brier", "low", "high"}
    assert room["augmented"]["brier"] < room["baselines"]["hunt"]["brier"]
    assert status["rejected"] == []


@pytest.mark.server
def test_init_makes_a_lab_that_runs_and_never_overwrites_one(tmp_path):
    bpm("init", tmp_path / "new", "--timezone", "Europe/Brussels")
    assert "no office" in bpm("run", cwd=tmp_path / "new").stdout
    assert "no office" in bpm("status", env={**os.environ, "BPM_LAB": str(tmp_path / "new")}).stdout
    assert "already" in bpm("init", tmp_path / "new", ok=False).stderr
    assert "lab of yours" in bpm("demo", "--lab", tmp_path / "new", ok=False).stderr


def test_read_needs_no_lab(tmp_path):
    (tmp_path / "a.csv").write_text(u12([1, 2.5]))
    assert json.loads(bpm("read", tmp_path / "a.csv", "--json").stdout)["channels"] == [
        {
            "quantity": "illuminance",
            "serial": "1001",
            "count": 2,
            "first": "2016-10-20T12:00:00-05:00",
            "last": "2016-10-20T12:00:05-05:00",
            "sum": 3.5,
        }
    ]


def test_predict_keeps_the_users_columns_and_takes_a_ratio(finished, tmp_path):
    (tmp_path / "c.csv").write_text(
        "note;Occupied;Leave;Work area lux;Light before\n=A1;TRUE;None;200,0;Off\n"
    )
    shown = finished.bpm("predict", "room", tmp_path / "c.csv", "--alpha", 0).stdout
    header, row = shown.splitlines()
    assert header == "note,occupied,leave,work_area_lux,light_before,p_light_on"
    assert row.startswith("'=A1,TRUE,None,")
    assert float(row.rpartition(",")[2]) == pytest.approx(0.111, abs=0.02)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict", "hall", "c.csv"], "no office 'hall'"),
        (["predict", "room", "gone.csv"], "gone.csv: No such file"),
        (["predict", "room", "c.csv"], "row 2: work_area_lux is '-5"),
        (["predict", "room", "c.csv", "--alpha", "0.55"], "Its ratios: 0, 0.1,"),
    ],
)
def test_a_mistake_gets_one_message(finished, tmp_path, words, message):
    (tmp_path / "c.csv").write_text("occupied,leave,work_area_lux\n1,none,-5\n")
    done = finished.bpm(*words, cwd=tmp_path, ok=False)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_a_folder_that_is_no_lab_is_named(tmp_path):
    assert "no lab.toml in" in bpm("run", cwd=tmp_path, ok=False).stderr


def test_help_imports_nothing_heavy():
    script = "import sys, bpm_tasks.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "sqlalchemy"} & set(loaded)
