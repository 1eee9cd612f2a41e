"""Real servers on loopback, for the tests that need them."""

import email.policy
import os
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress

import psutil
import requests
from aiosmtpd.controller import Controller

from tests.browser import HOST_NAME
from tests.commands import BIN
from tests.processes import eventually, free_port, listening

S3_KEYS = {"key": "test-key-id", "secret": "test-secret-8c1f"}


def await_port(port, timeout_s=180):
    def is_open():
        with suppress(OSError), closing(socket.create_connection(("127.0.0.1", port))):
            return True

    eventually(is_open, timeout_s)


@contextmanager
def running(*words, port):
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            await_port(port)
            yield
        finally:
            server.terminate()


@contextmanager
def s3_server():
    """Gives a file system with the bucket `lab`, and the environment that reaches it."""
    import s3fs

    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running(BIN / "moto_server", "-H", "127.0.0.1", "-p", str(port), port=port):
        files = s3fs.S3FileSystem(endpoint_url=url, use_listings_cache=False, **S3_KEYS)
        files.mkdir("lab")
        keys = {"AWS_ACCESS_KEY_ID": S3_KEYS["key"], "AWS_SECRET_ACCESS_KEY": S3_KEYS["secret"]}
        yield files, {"AWS_ENDPOINT_URL": url, **keys}


@contextmanager
def mail_server(**options):
    """Gives the port, and the list that fills with each message's subject and body."""
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            received.append((message["subject"], message.get_body().get_content()))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), **options)
    server.start()
    try:
        yield server.port, received
    finally:
        server.stop()


class AirflowApi:
    def __init__(self, port, password):
        self.url, self.password = f"http://127.0.0.1:{port}", password
        login = {"username": "admin", "password": password}
        token = requests.post(f"{self.url}/auth/token", json=login).json()["access_token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def __call__(self, path, **body):
        method = "POST" if body else "GET"
        answer = requests.request(
            method, f"{self.url}/api/v2/{path}", json=body or None, headers=self.headers
        )
        assert answer.ok, answer.text
        return answer.json()

    def runs(self, dag_id):
        """Newest first."""
        return self(f"dags/{dag_id}/dagRuns?order_by=-run_after")["dag_runs"]

    def tasks(self, dag_id, run_id="~"):
        return self(f"dags/{dag_id}/dagRuns/{run_id}/taskInstances")["task_instances"]

    def finished(self, dag_id, run_id):
        """Waits for the run to end, and gives its state."""

        def state():
            found = self(f"dags/{dag_id}/dagRuns/{run_id}")["state"]
            return found in ("success", "failed") and found

        return eventually(state, 300, 1)

    def duration_s(self, dag_id, number):
        """Waits for the DAG's run of this number, from 1, to succeed."""
        (run,) = eventually(lambda: self.runs(dag_id)[::-1][number - 1 : number], 300, 1)
        assert self.finished(dag_id, run["dag_run_id"]) == "success"
        return self(f"dags/{dag_id}/dagRuns/{run['dag_run_id']}")["duration"]


class Up:
    """A running `bpm up`, and the addresses that it has ever listened on."""

    def __init__(self, lab, environment, bpm=(BIN / "bpm",)):
        self.lab, self.port, self.mlflow_port = lab, free_port(), free_port()
        ports = "--airflow-port", str(self.port), "--mlflow-port", str(self.mlflow_port)
        self.process = subprocess.Popen(
            [*bpm, "up", "--lab", lab.root, *ports],
            env={**os.environ, "BPM_MLFLOW_URL": f"http://{HOST_NAME}:{self.mlflow_port}"}
            | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addresses = set()
        threading.Thread(target=self._watch, daemon=True).start()
        self.shown = self.process.stdout.readline() + self.process.stdout.readline()
        assert self.shown, self.process.stderr.read()
        self.api = AirflowApi(self.port, (lab.root / "airflow/password").read_text())

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def _watch(self):
        with suppress(psutil.NoSuchProcess):
            while self.process.returncode is None:
                self.addresses |= listening(self.family())
                time.sleep(2)

    def ingest(self):
        """Runs the ingestion now, and waits until it and all that it woke have ended."""
        run = self.api("dags/bpm_ingest/dagRuns", logical_date=None)
        assert self.api.finished("bpm_ingest", run["dag_run_id"]) == "success"
        self.rest()

    def rest(self, timeout_s=300, pause_s=1):
        def is_quiet():
            ingestions = self.api.runs("bpm_ingest")
            if not (ingestions and all(run["end_date"] for run in ingestions)):
                return False
            # In this order, because a queued event turns into a run.
            waking = requests.get(
                f"{self.api.url}/api/v2/dags/bpm_augment/assets/queuedEvents",
                headers=self.api.headers,
            )
            runs = self.api.runs("bpm_augment")
            return not waking.json().get("queued_events") and all(run["end_date"] for run in runs)

        eventually(is_quiet, timeout_s, pause_s)
