"""Real servers on loopback, for the tests that need them."""

import email.policy
import socket
import subprocess
from contextlib import closing, contextmanager, suppress

import requests
from aiosmtpd.controller import Controller

from tests.labs import BIN
from tests.processes import eventually, free_port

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
def mail_server():
    """Gives the port, and the list that fills with each message's subject and body."""
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            received.append((message["subject"], message.get_body().get_content()))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        yield server.port, received
    finally:
        server.stop()


class AirflowApi:
    def __init__(self, port, password):
        self.url, self.password = f"http://127.0.0.1:{port}", password
        login = {"username": "admin", "password": password}
        self._token = requests.post(f"{self.url}/auth/token", json=login).json()["access_token"]

    def __call__(self, path, **body):
        headers = {"Authorization": f"Bearer {self._token}"}
        method = "POST" if body else "GET"
        answer = requests.request(
            method, f"{self.url}/api/v2/{path}", json=body or None, headers=headers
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

        return eventually(state, 300, 0.5)
