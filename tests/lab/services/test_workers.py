"""The services of docker-compose.yaml, as processes on loopback."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
import requests
import yaml

from bpm_tasks.demo import habits
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.services import processes
from tests.browser import needs
from tests.commands import BIN, bpm
from tests.labs import TestLab, results
from tests.processes import eventually, free_port
from tests.sensors.tables.systems import LONG, history, office_of, samples
from tests.servers import AirflowApi, await_port, running, s3_server

CHECKOUT = Path(__file__).resolve().parents[3]
SERVICES = yaml.safe_load((CHECKOUT / "docker-compose.yaml").read_text())["services"]
PASSWORD = "a password for tests"
OCCUPANTS = "follows_experiment", "follows_hunt", "prefers_daylight"
LOOK_UP = """
import mlflow.pyfunc
model = mlflow.pyfunc.load_model("models:/bpm-follows_hunt@augmented")
print(model.predict(model.input_example).shape)
"""


@pytest.mark.server
def test_the_compose_file_is_valid_and_publishes_on_loopback_alone(tmp_path):
    shutil.copy(CHECKOUT / "docker-compose.yaml", tmp_path)
    compose = [Path(needs("docker-compose")).resolve(), "config", "--format", "json"]
    assert subprocess.run(compose, cwd=tmp_path, capture_output=True).returncode != 0
    generate = [CHECKOUT / "scripts/compose-env", TestLab(tmp_path / "my lab").root]
    subprocess.run(generate, cwd=tmp_path, check=True)
    assert subprocess.run(generate, cwd=tmp_path, capture_output=True).returncode != 0
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    services = json.loads(subprocess.check_output(compose, cwd=tmp_path))["services"]
    assert {p["host_ip"] for s in services.values() for p in s.get("ports", [])} == {"127.0.0.1"}
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    (keys,) = (each for each in services["worker"]["volumes"] if each["target"] == "/tmp/.ssh")
    assert (Path(keys["source"]).stat().st_mode & 0o777, keys["read_only"]) == (0o700, True)
    assert "HOME=/tmp " in (CHECKOUT / "Dockerfile").read_text()


@pytest.mark.server
def test_composes_redis_has_a_password_and_gets_the_signal_to_stop(tmp_path):
    port, redis = free_port(), Path(needs("redis-server")).absolute()
    # The image's script ends by running its arguments.
    entrypoint = tmp_path / "docker-entrypoint.sh"
    entrypoint.write_text(f'#!/bin/sh\nshift\nexec {redis} "$@" --bind 127.0.0.1 --port {port}\n')
    entrypoint.chmod(0o700)
    command = [word.replace("$$", "$") for word in SERVICES["redis"]["command"]]
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "REDISCLI_AUTH": "secret"}
    with subprocess.Popen(
        command, env=environment, cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as first:
        try:
            await_port(port)
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(b"PING\r\n")
                assert client.recv(99).startswith(b"-NOAUTH")
        finally:
            first.terminate()
    assert first.returncode == 0


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.mark.airflow
def test_workers_that_share_no_folder_match_one_machine_though_one_is_killed(
    new_lab, tmp_path, cleanup
):
    bucket, s3 = cleanup.enter_context(s3_server())
    alone = new_lab("alone")
    alone.set_method("")
    for number, name in enumerate(OCCUPANTS):
        office = simulate_office(
            days=12,
            interval_s=60,
            seed=number,
            habits=getattr(habits, name),
            first_serial=1000 * (number + 1),
        )
        if number:
            alone.add_office(name, office)
            office.write_exports(alone.inbox, download_every_h=150)
        else:  # A building system's table, exported twice.
            alone.append(LONG.replace("bms/", "bms") + office_of(name, "lux", "motion", "lamp"))
            alone.append('experiment = "ive.csv"\n')
            alone.drop("bms-a.csv", history(samples(office)[:5000]))
            alone.drop("bms-b.csv", history(samples(office)))
    for file in alone.inbox.iterdir():
        bucket.pipe(f"lab/hobo/{file.name}", file.read_bytes())

    redis_port, airflow_port, mlflow_port = free_port(), free_port(), free_port()
    redis = needs("redis-server"), "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""
    cleanup.enter_context(running(*redis, port=redis_port))
    postgres = cleanup.enter_context(new_lab("postgres").open()).cluster
    told = {
        "BPM_LISTEN": "127.0.0.1",
        "BPM_API_HOST": "127.0.0.1",
        "BPM_OUTPUT_URL": "s3://lab/output",
        "BPM_PASSWORD": PASSWORD,
        "BPM_SECRET": "a secret for tests",
        "BPM_WAREHOUSE_URL": postgres.database("warehouse"),
        "BPM_AIRFLOW_DB_URL": postgres.database("airflow"),
        "BPM_MLFLOW_DB_URL": postgres.database("mlflow"),
        "BPM_BROKER_URL": f"redis://127.0.0.1:{redis_port}/0",
        "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{mlflow_port}",
        "MLFLOW_TRACKING_USERNAME": "admin",
        "MLFLOW_TRACKING_PASSWORD": PASSWORD,
    }
    assert {*told, "BPM_LAB", "BPM_AIRFLOW_HOME"} == SERVICES["worker"]["environment"].keys()
    impatient = {
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "20",
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "3",
        "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "90",
        "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": "10",
    }
    ports = {"BPM_AIRFLOW_PORT": str(airflow_port), "BPM_MLFLOW_PORT": str(mlflow_port)}
    shared = {**os.environ, **s3, **told, **ports, **impatient}

    def machine(name):
        """A folder of its own, with a copy of the lab's settings and experiment."""
        root = tmp_path / name
        if not root.exists():
            (root / "lab").mkdir(parents=True)
            shutil.copy(alone.root / "ive.csv", root / "lab")
            settings = (alone.root / "lab.toml").read_text()
            (root / "lab/lab.toml").write_text(f'sources = ["s3://lab/hobo"]\n{settings}')
        return {**shared, "BPM_LAB": str(root / "lab"), "BPM_AIRFLOW_HOME": str(root / "home")}

    started = []
    cleanup.callback(lambda: processes.stop(started))

    def start(service, name=None):
        _, *words = SERVICES[service]["command"]
        name = name or service
        started.append(
            processes.start([str(BIN / "bpm"), *words], machine(name), tmp_path / f"{name}.log")
        )
        return started[-1]

    start("mlflow")
    assert start("migrate").wait() == 0
    start("api-server")
    start("dag-processor")
    workers = {name: start("worker", name) for name in ("left", "right")}
    for port in (airflow_port, mlflow_port):
        await_port(port)
    start("scheduler")
    api = AirflowApi(airflow_port, PASSWORD)

    def training_on():
        logs = tmp_path.glob("*/home/logs/dag_id=bpm_augment/*/*train_mixtures/*/*.log")
        # The log is made while the task is still queued, and a kill then would cost no try.
        begun = (log for log in logs if "Starting TensorFlow" in log.read_text())
        return next((log.relative_to(tmp_path).parts[0] for log in begun), None)

    doomed = workers.pop(eventually(training_on, 400, 0.2))
    (survivor,) = workers
    for process in doomed.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    alone.run()
    (run,) = api.runs("bpm_augment")
    assert api.finished("bpm_augment", run["dag_run_id"]) == "success"
    assert max(task["try_number"] for task in api.tasks("bpm_augment")) > 1

    def on(name, *words):
        return subprocess.check_output([BIN / words[0], *words[1:]], env=machine(name), text=True)

    status = json.loads(on("user", "bpm", "status", "--json"))
    assert results(status) == results(alone.status())
    assert all(office["augmented"] for office in status["offices"].values())
    assert on("user", "python", "-c", LOOK_UP).strip() == "(4, 1)"
    versions = f"{told['MLFLOW_TRACKING_URI']}/api/2.0/mlflow/model-versions/search"
    assert requests.get(versions).status_code == 401
    assert len(requests.get(versions, auth=("admin", PASSWORD)).json()["model_versions"]) == 12
    bucket.rm(bucket.glob("lab/output/reports/*.html"))
    stranger = machine("user") | {"MLFLOW_TRACKING_PASSWORD": "not the password"}
    said = bpm("run", env=stranger, ok=False).stderr
    assert all(
        f"{name}: MLflow ({told['MLFLOW_TRACKING_URI']}) refused" in said for name in OCCUPANTS
    )
    assert len(bucket.glob("lab/output/reports/*.html")) == len(OCCUPANTS)
    assert len(bucket.glob("lab/output/archive/*.zst")) == len(list(alone.inbox.iterdir()))
    assert sorted(path.name for path in (tmp_path / survivor / "lab").iterdir()) == [
        "ive.csv",
        "lab.toml",
    ]
    for service in ("scheduler", "dag-processor", "worker"):
        on(
            survivor if service == "worker" else service,
            *SERVICES[service]["healthcheck"]["test"][1:],
        )
