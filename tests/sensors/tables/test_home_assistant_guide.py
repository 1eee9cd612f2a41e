"""docs/home-assistant.md, followed as it is written, on a simulated office."""

import re
import shlex
import tomllib
from pathlib import Path

from bpm_tasks.demo.office import simulate_office
from tests.commands import bpm
from tests.sensors.tables.systems import history, samples

GUIDE = (Path(__file__).resolve().parents[3] / "docs/home-assistant.md").read_text()
NAMES = {"lux": "sensor.desk_illuminance", "motion": "binary_sensor.desk_motion"}


def test_two_downloads_without_a_lamp_give_a_promoted_model(lab):
    rows = samples(simulate_office(days=14, interval_s=60)).drop(columns="lamp").shift(7, "s")
    lab.drop("history.csv", history(rows[: 10 * 1440].rename(columns=NAMES)))
    lab.drop("history (1).csv", history(rows[-10 * 1440 :].rename(columns=NAMES)))
    read, run, predict = map(shlex.split, re.findall(r"^bpm ((?!init).*)", GUIDE, re.MULTILINE))
    (settings,) = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)

    printed = bpm(*read, cwd=lab.root).stdout.partition("lab.toml:")[2]
    assert tomllib.loads(printed.replace("my-office", "study")) == tomllib.loads(settings)
    lab.append(settings)
    assert "inferred from the desk's illuminance" in bpm(*run, cwd=lab.root).stdout
    assert lab.alias("study") == 1
    chance = re.search(r"[01]\.\d+", bpm(*predict, cwd=lab.root).stdout.splitlines()[-1])
    assert 0 < float(chance[0]) < 1
    study = lab.status()["offices"]["study"]
    assert study["augmented"]["brier"] < study["baselines"]["base_rate"]["brier"]
