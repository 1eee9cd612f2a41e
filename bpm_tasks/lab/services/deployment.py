"""Where a lab's servers are, and their secrets."""

import base64
import hmac
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.opened import SHARED_SERVERS, Lab
from bpm_tasks.lab.output import OutputFolder
from bpm_tasks.lab.tracking import external_uri

USER = "admin"
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Deployment:
    lab: Lab
    home: Path  # Airflow's logs and settings, on this machine.
    host: str  # What the servers listen on.
    airflow_port: int
    mlflow_port: int
    airflow_database: str = field(repr=False)
    password: str = field(repr=False)
    secret: str = field(repr=False)
    broker: str | None = field(default=None, repr=False)  # With one, tasks run on Celery workers.
    api_host: str = LOOPBACK  # Where workers reach Airflow's API.

    @classmethod
    def on_loopback(cls, lab: Lab, airflow_port: int, mlflow_port: int) -> Deployment:
        """Everything on this machine, with secrets that are made once and kept in the lab."""
        home = OutputFolder(lab.folder.private("airflow"))
        for name, size in (("password", 15), ("secret", 64)):
            if not home.has(name):
                home.write(name, secrets.token_urlsafe(size).encode())
        return cls(
            lab,
            home.root,
            LOOPBACK,
            airflow_port,
            mlflow_port,
            lab.cluster.database("airflow"),
            password=home.read("password").decode().strip(),
            secret=home.read("secret").decode(),
        )

    @classmethod
    def from_environment(cls, lab: Lab) -> Deployment:
        """One of several machines, which must all be told the same."""
        for shared in SHARED_SERVERS:
            required(shared)
        home = Path(required("BPM_AIRFLOW_HOME"))
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(
            lab,
            home,
            os.environ.get("BPM_LISTEN", LOOPBACK),
            int(os.environ.get("BPM_AIRFLOW_PORT", "8080")),
            int(os.environ.get("BPM_MLFLOW_PORT", "5000")),
            required("BPM_AIRFLOW_DB_URL"),
            password=required("BPM_PASSWORD"),
            secret=required("BPM_SECRET"),
            broker=required("BPM_BROKER_URL"),
            api_host=os.environ.get("BPM_API_HOST", LOOPBACK),
        )

    @property
    def airflow_url(self) -> str:
        return os.environ.get("BPM_AIRFLOW_URL", f"http://{LOOPBACK}:{self.airflow_port}")

    @property
    def mlflow_url(self) -> str:
        return os.environ.get("BPM_MLFLOW_URL", f"http://{LOOPBACK}:{self.mlflow_port}")

    def key(self, purpose: str, size: int = 64) -> str:
        """A key of its own for each purpose, from the one secret."""
        derived = hmac.digest(self.secret.encode(), purpose.encode(), "sha512")
        return base64.urlsafe_b64encode(derived[:size]).decode()


def mlflow_login(lab: LabFolder) -> dict[str, str]:
    """The variables that log in to a running `bpm up`'s MLflow, unless another one is named."""
    home, uri = OutputFolder(lab.root / "airflow"), external_uri()
    if "MLFLOW_TRACKING_USERNAME" in os.environ or not home.has("mlflow-port"):
        return {}
    ours = [f"http://{host}:{int(home.read('mlflow-port'))}" for host in (LOOPBACK, "localhost")]
    if uri and uri.rstrip("/") not in ours:
        return {}
    return {
        "MLFLOW_TRACKING_USERNAME": USER,
        "MLFLOW_TRACKING_PASSWORD": home.read("password").decode().strip(),
    }


def required(name: str) -> str:
    if not os.environ.get(name):
        raise UserError(f"`bpm serve` needs {name}. On one machine, use `bpm up`.")
    return os.environ[name]
