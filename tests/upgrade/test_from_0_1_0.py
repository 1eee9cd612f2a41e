"""What users stored with release 0.1.0 opens whole, and what its docs told them still works."""

import io
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import pytest
import typer

from bpm_tasks.cli import app
from bpm_tasks.lab.tracking import mlflow_client
from tests.commands import bpm
from tests.design.samples import epw, lines
from tests.faults.victim import ROUNDS, steps_of, victim
from tests.labs import TestLab, u12
from tests.processes import eventually, processes_of
from tests.upgrade.release import unpack_release

OFFICES = "room-210", "pinned"

pytestmark = [pytest.mark.server, pytest.mark.slow]


@dataclass
class Release:
    code: Path
    folder: Path  # Holds `lab` and `lab.zip`, as the release left them.
    facts: dict

    def blocks(self, page, language):
        text = (self.code / "docs" / page).read_text()
        blocks = re.findall(rf"```{language}\n(.*?)```", text, re.S)
        assert blocks
        return blocks


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    code, folder = tmp_path_factory.mktemp("code"), tmp_path_factory.mktemp("released")
    unpack_release(code)
    # Python looks in a script's own folder first, so there it finds the release's package.
    script = shutil.copy(Path(__file__).with_name("made_by_0_1_0.py"), code)
    subprocess.run([sys.executable, script, folder], check=True, capture_output=True)
    facts = json.loads((folder / "facts.json").read_text())
    assert Path(facts["code"]) == code / "bpm_tasks"
    return Release(code, folder, facts)


@pytest.fixture
def old_lab(release, tmp_path):
    with TestLab(release.folder / "lab").copy(tmp_path / "lab").server_kept_up() as lab:
        yield lab


@pytest.fixture
def restored_lab(release, tmp_path):
    bpm("restore", release.folder / "lab.zip", tmp_path / "restored")
    with TestLab(tmp_path / "restored").server_kept_up() as lab:
        yield lab


def metric_rows(lab):
    with lab.open() as opened, opened.engine(opened.own_registry_url).connect() as connection:
        return set(connection.exec_driver_sql("SELECT * FROM metrics"))


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(key_paths(each, f"{path}/{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {path}.union(*(key_paths(each, path) for each in value))
    return {path}


def assert_holds(new, old):
    """All that `old` says, `new` says too."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


@pytest.mark.parametrize("stored", ["old_lab", "restored_lab"])
def test_the_readings_decisions_pin_alias_and_versions_are_all_there(release, request, stored):
    lab, old_offices = request.getfixturevalue(stored), release.facts["status"]["offices"]
    assert {"readings", "events", "decisions"} < release.facts["views"].keys()
    for name, view in release.facts["views"].items():
        columns = lab.bpm("sql", f"SELECT * FROM {name} LIMIT 0").stdout.strip()
        assert f"{columns},".startswith(f"{view['columns']},")
        assert lab.bpm("sql", view["query"]).stdout == view["answer"], name
    assert_holds(lab.status(), release.facts["status"])
    assert all(logger.complete for logger in lab.accounts()[OFFICES[0]].loggers)
    assert [old_offices[office]["augmented"]["pinned"] for office in OFFICES] == [False, True]
    for office in OFFICES:
        assert lab.alias(office) == old_offices[office]["augmented"]["version"]

    contexts = lab.root / "contexts.csv"
    assert len(release.facts["versions"]) == 6
    with lab.open() as opened, mlflow_client(opened) as client:
        for old in release.facts["versions"]:
            version = client.get_model_version(old["name"], str(old["version"]))
            assert (version.tags, str(lab.root) in version.source) == (old["tags"], True)
            loaded = mlflow.pyfunc.load_model(version.source).predict(pd.read_csv(contexts))
            office, alpha = old["name"].removeprefix("bpm-"), old["tags"]["alpha"]
            shown = lab.bpm("predict", office, contexts, "--alpha", alpha).stdout
            for predicted in (loaded, pd.read_csv(io.StringIO(shown))):
                assert predicted["p_light_on"].tolist() == pytest.approx(old["p_light_on"])

    contents = lab.contents()
    shutil.rmtree(lab.inbox)
    lab.bpm("rebuild")
    assert lab.contents() == contents


def test_a_kill_in_the_migration_loses_and_doubles_nothing(release, tmp_path):
    def copy():
        shutil.rmtree(tmp_path / "lab", ignore_errors=True)
        return TestLab(release.folder / "lab").copy(tmp_path / "lab")

    steps = steps_of(victim(copy(), command="status"))["migration"]
    for seed in range(ROUNDS):
        lab, step = copy(), random.Random(seed).randint(1, steps)
        assert victim(lab, "migration", step, "kill", "status").returncode == -9
        with lab.server_kept_up():
            for name, view in release.facts["views"].items():
                assert lab.bpm("sql", view["query"]).stdout == view["answer"], name
            assert_holds(lab.status(), release.facts["status"])
        eventually(lambda: not processes_of(tmp_path))


def test_the_old_holder_is_scored_beside_new_challengers_and_the_pin_holds(release, old_lab):
    before = release.facts["status"]["offices"]
    old_lab.edit("[method]", "[method]\nseed = 1")
    logged = metric_rows(old_lab)
    old_lab.run()
    assert logged < metric_rows(old_lab)
    after = old_lab.status()
    assert key_paths(release.facts["status"]) <= key_paths(after)
    assert old_lab.value("SELECT max(version) FROM bpm.versions WHERE office = 'room-210'") >= 6
    assert old_lab.value("SELECT count(DISTINCT office) FROM light_states") == len(OFFICES)
    assert re.search("challenger|beats version", after["offices"]["room-210"]["reason"])
    pinned = after["offices"]["pinned"]["augmented"]
    assert (old_lab.alias("pinned"), pinned["pinned"]) == (1, True)
    assert pinned["brier"] == pytest.approx(before["pinned"]["updated"][0]["brier"])
    old_lab.bpm("rollback", "pinned")
    assert old_lab.alias("pinned") == 2


def test_the_programs_in_its_docs_run(release, old_lab):
    root = old_lab.root
    (root / "desk.csv").write_text(u12([1, 2]))
    (root / "desk.ill").write_text(lines("{t.month} {t.day} {h:.3f}  {v}"))
    (root / "city.epw").write_text(epw())
    programs = release.blocks("exports.md", "python") + release.blocks("your-office.md", "python")
    programs.append("print(model.get_raw_model().predict(contexts))")
    shown = old_lab.bpm("exec", sys.executable, "-c", "\n".join(programs), cwd=root).stdout
    assert shown.count("p_light_on") == 2
    (query,) = release.blocks("warehouse.md", "sql")
    assert len(old_lab.bpm("sql", query).stdout.splitlines()) == 1 + 24 * 60

    scripts = release.blocks("your-office.md", "sh") + release.blocks("simulation.md", "sh")
    commands = re.findall(r"^bpm ((?:ingest|run|predict|simulate)\b.*)", "".join(scripts), re.M)
    assert len(commands) == 7
    for command in commands:
        bpm(*shlex.split(command, comments=True), cwd=root)
        if "desk.ill" in command:
            summary = json.loads((root / "year/summary.json").read_text())
            assert key_paths(release.facts["summary"]) <= key_paths(summary)


def test_the_papers_preset_gives_its_old_numbers_and_would_not_train_again(release, old_lab):
    old = release.facts["paper"]
    method = "".join(f"{key} = {json.dumps(value)}\n" for key, value in old["settings"].items())
    old_lab.edit("ratios = [0, 0.5, 1]\nranking_epochs = 100\nhidden_units = 48\n", method)
    old_lab.run(offices=("room-210",))
    room = old_lab.status()["offices"]["room-210"]
    assert {each["factor"]: each["r2"] for each in room["ranking"]["factors"]} == pytest.approx(
        old["r2"]
    )
    assert (room["calibrated"], room["experiment_gain"]) == (None, None)
    assert (old["training"],) in old_lab.rows("SELECT training FROM bpm.trainings")
    for alpha, expected in zip(old["settings"]["ratios"], old["p_light_on"], strict=True):
        shown = old_lab.bpm(
            "predict", "room-210", old_lab.root / "contexts.csv", "--alpha", alpha
        ).stdout
        assert pd.read_csv(io.StringIO(shown))["p_light_on"].tolist() == pytest.approx(expected)


def test_every_command_keeps_its_flags(release):
    commands = typer.main.get_command(app).commands
    for name, flags in release.facts["flags"].items():
        kept = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert {flag for flag in flags if flag.startswith("-")} <= kept, name
