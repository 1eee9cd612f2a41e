"""After any fault, the next run must end exactly where an undisturbed one does.

`make faults` repeats each kind with more seeds.
"""

import os
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import mlflow.pyfunc
import pytest

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.lab.tracking import mlflow_client
from tests.commands import BIN
from tests.faults.victim import ROUNDS, steps_of, victim
from tests.labs import TestLab, results
from tests.processes import eventually, free_port, processes_of
from tests.sensors.tables.systems import LONG, history, office_of, samples
from tests.servers import running


@dataclass
class Scene:
    """A lab with work waiting, where an undisturbed run leaves it, and that run's steps."""

    before: TestLab
    after: object
    steps: dict


def state(lab):
    with lab.open() as opened, mlflow_client(opened) as client:
        experiments = [each.experiment_id for each in client.search_experiments()]
        runs = [
            (r.info.run_name, r.info.status, r.data.params, r.data.metrics)
            for r in client.search_runs(experiments)
        ]
        versions = [
            (v.name, v.version, v.tags, v.description) for v in client.search_model_versions()
        ]
        return (
            lab.contents(),
            lab.rows("SELECT * FROM light_states ORDER BY office, since"),
            lab.rows(
                "SELECT office, action, version, brier, reason FROM decisions ORDER BY decided_at"
            ),
            lab.work_done(),
            sorted(runs, key=lambda run: (run[0], run[2].get("seed"))),
            sorted(versions, key=lambda version: version[:2]),
            [model.aliases for model in client.search_registered_models()],
            sorted(
                file.name
                for name in ("archive", "reports")
                for file in (lab.root / name).glob("[!.]*")
            ),
        )


def assert_the_alias_loads(lab):
    with lab.open() as opened, mlflow_client(opened) as client:
        for model in client.search_registered_models():
            for version in model.aliases.values():
                loaded = mlflow.pyfunc.load_model(
                    client.get_model_version(model.name, version).source
                )
                assert len(loaded.predict(loaded.input_example))


@pytest.fixture(scope="module")
def scenes(trained_original, tmp_path_factory):
    def scene(arrange):
        before = trained_original.copy(tmp_path_factory.mktemp("scene") / "before")
        arrange(before)
        after = before.copy(before.root.with_name("after"))
        steps = steps_of(victim(after))
        return Scene(before, state(after), steps)

    def new_files(lab):
        office = simulate_office(days=8, interval_s=30, seed=2, first_serial=2001)
        office.write_exports(lab.inbox)
        lab.drop("bad.csv", "no export")
        lab.append(office_table("hall", office.loggers, None))

    def grown_table(lab):
        """It has no lamp's state, and takes the place of a shorter file."""
        rows = samples(simulate_office(days=8, interval_s=60, seed=3))[["lux", "motion"]]
        lab.append(LONG + office_of("hall", "lux", "motion"))
        lab.drop("bms/history.csv", history(rows[:5000], on_change=False))
        lab.ingest()
        lab.drop("bms/history.csv", history(rows, on_change=False))

    def new_method(lab):
        lab.set_method("seed = 1\nratios = [0.2, 0.6, 0.9]")

    def poor_holder(lab):
        lab.bpm("promote", "room", 1)
        lab.append("[promotion]\nmin_gain = 0.003\n")

    files, table, method = scene(new_files), scene(grown_table), scene(new_method)
    return {
        "ingestion": files,
        "table": table,
        "inference": table,
        "training": method,
        "calibration": method,
        "registration": method,
        "promotion": scene(poor_holder),
    }


@pytest.fixture
def folder(tmp_path):
    yield tmp_path / "lab"
    shutil.rmtree(tmp_path / "lab", ignore_errors=True)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    "stage",
    ["ingestion", "table", "inference", "training", "calibration", "registration", "promotion"],
)
def test_kill_9(scenes, folder, stage, seed):
    scene = scenes[stage]
    lab = scene.before.copy(folder)
    step = random.Random(seed).randint(1, scene.steps[stage])
    assert victim(lab, stage, step, "kill").returncode == -9
    with lab.server_kept_up():
        assert_the_alias_loads(lab)
        lab.run()
        assert state(lab) == scene.after


@pytest.mark.parametrize("seed", range(1 + ROUNDS // 3))
def test_postgresql_killed_in_a_load(scenes, folder, seed):
    scene = scenes["ingestion"]
    lab = scene.before.copy(folder)
    step = round(random.Random(seed).uniform(0.2, 0.9) * scene.steps["ingestion"])
    struck = victim(lab, "ingestion", step, "postgres")
    assert struck.returncode == 1
    assert struck.stderr.splitlines()[-1].startswith("Error: PostgreSQL failed"), struck.stderr
    lab.run()
    assert state(lab) == scene.after


@pytest.mark.parametrize("free_kb", [300, 1200, 0, 1700, 50][: 2 + ROUNDS // 4])
def test_the_disk_fills(scenes, tmp_path, free_kb):
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        scene = scenes["ingestion" if free_kb < 1000 else "registration"]
        lab = scene.before.copy(tmp_path / "lab")
        with (tmp_path / "ballast").open("wb") as ballast:
            os.posix_fallocate(
                ballast.fileno(), 0, shutil.disk_usage(tmp_path).free - 1024 * free_kb
            )
        assert "space" in lab.bpm("run", ok=False).stderr
        (tmp_path / "ballast").unlink()
        assert_the_alias_loads(lab)
        lab.run()
        assert state(lab) == scene.after
    finally:
        eventually(lambda: not processes_of(tmp_path))
        subprocess.run(["umount", tmp_path], check=True)


def test_mlflow_is_unreachable_and_then_back(new_lab, trained, tmp_path):
    lab, port = new_lab(), free_port()
    shutil.copytree(
        trained.root,
        lab.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("postgres", "mlflow", "archive", "reports"),
    )
    url = f"http://127.0.0.1:{port}"
    environment = {**os.environ, "MLFLOW_TRACKING_URI": url, "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    assert f"MLflow ({url}) failed" in lab.bpm("run", env=environment, ok=False).stderr
    assert lab.contents() == trained.contents()
    server = f"server --host 127.0.0.1 --port {port} --workers 1 --artifacts-destination {tmp_path}"
    with lab.open() as opened:
        store = "--backend-store-uri", opened.cluster.database("served")
        quiet = "env", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false"
        with running(*quiet, Path(BIN, "mlflow"), *server.split(), *store, port=port):
            assert "Training" not in lab.bpm("run", env=environment).stderr
    assert results(lab.status()) == results(trained.status())
    assert lab.work_done() == trained.work_done()
