"""The command and the environment of each server, for `bpm up` and `bpm serve` alike."""

import json
import os
import secrets
import socket
from urllib.parse import urlsplit

from bpm_tasks._util.digests import digest
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import DAGS, PLUGINS
from bpm_tasks.lab.output import OutputFolder
from bpm_tasks.lab.services.deployment import USER, Deployment, required
from bpm_tasks.lab.services.launch import python_running
from bpm_tasks.lab.tracking import MLFLOW_DEFAULTS, tracking_uri

Command = tuple[list[str], dict[str, str]]

# Each can be changed through the same variable.
_AIRFLOW_TUNING = {
    "AIRFLOW__API__WORKERS": "1",
    "AIRFLOW__CELERY__WORKER_CONCURRENCY": "2",
    "AIRFLOW__CELERY__WORKER_PREFETCH_MULTIPLIER": "1",
    # Redis hands out again a task that runs for longer, and the paper's training takes a day.
    "AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT": str(7 * 86_400),
    "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.2",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "90",
    "AIRFLOW__WORKERS__EXECUTION_API_TIMEOUT": "30",
}
# The job runner alone takes 2 GB.
_MLFLOW_UNUSED = ("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "MLFLOW_ENABLE_AI_GATEWAY")


def command(deployment: Deployment, component: str, *, check: bool = False) -> Command:
    """The command that runs a component, or that exits with 0 if it is alive on this machine."""
    # Workers that share a host name have homes of their own, and the other way round.
    worker = f"{digest(deployment.home)[:8]}@{socket.gethostname()}"
    if check:
        return python_running(*_health_check(component, worker)), _airflow(deployment)
    if component == "mlflow":
        return _mlflow(deployment)
    arguments = {
        "migrate": ["db", "migrate"],
        "api-server": ["api-server"],
        # Airflow's log servers would listen on every interface.
        "scheduler": ["scheduler", "--skip-serve-logs"],
        "dag-processor": ["dag-processor"],
        "worker": [
            *("celery", "worker", "--skip-serve-logs", "--without-mingle", "--without-gossip"),
            *("-H", worker, "--pid", str(deployment.home / f"worker-{secrets.token_hex(4)}.pid")),
        ],
    }
    if component not in arguments:
        raise UserError(f"There is no component {component!r}: {', '.join(arguments)}, mlflow.")
    runs_tasks = component == ("worker" if deployment.broker else "scheduler")
    module = "bpm_tasks.pipeline.preloaded" if runs_tasks else "airflow"
    return python_running(module, *arguments[component]), _airflow(deployment)


def _health_check(component: str, worker: str) -> list[str]:
    jobs = {"scheduler": "SchedulerJob", "dag-processor": "DagProcessorJob"}
    if component in jobs:
        return ["airflow", "jobs", "check", "--local", "--job-type", jobs[component]]
    if component == "worker":
        app = "airflow.providers.celery.executors.celery_executor.app"
        return ["celery", "--app", app, "inspect", "ping", "--timeout", "10", "-d", worker]
    raise UserError("--check is for the scheduler, the dag-processor and a worker.")


def _airflow(deployment: Deployment) -> dict[str, str]:
    home, api = deployment.home, f"http://{deployment.api_host}:{deployment.airflow_port}"
    OutputFolder(home).write("passwords.json", json.dumps({USER: deployment.password}).encode())
    settings = {
        "API__BASE_URL": deployment.airflow_url,
        "API__HOST": deployment.host,
        "API__PORT": str(deployment.airflow_port),
        "API__SECRET_KEY": deployment.key("airflow sessions"),
        "API_AUTH__JWT_SECRET": deployment.key("airflow tokens"),
        "CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
        "CORE__DAGS_FOLDER": str(DAGS),
        "CORE__EXECUTION_API_SERVER_URL": f"{api}/execution/",
        "CORE__EXECUTOR": "CeleryExecutor" if deployment.broker else "LocalExecutor",
        "CORE__FERNET_KEY": deployment.key("airflow connections", 32),
        "CORE__LOAD_EXAMPLES": "false",
        "CORE__PLUGINS_FOLDER": str(PLUGINS),
        "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(home / "passwords.json"),
        "CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:admin",
        "DATABASE__SQL_ALCHEMY_CONN": deployment.airflow_database,
    }
    if deployment.broker:
        settings["CELERY__BROKER_URL"] = deployment.broker
        settings["CELERY__RESULT_BACKEND"] = f"db+{deployment.airflow_database}"
    return {
        **MLFLOW_DEFAULTS,
        **_AIRFLOW_TUNING,
        "AIRFLOW__CORE__PARALLELISM": "32" if deployment.broker else "4",
        **os.environ,
        # These override the environment, which may be set up for another Airflow.
        **{f"AIRFLOW__{name}": value for name, value in settings.items()},
        "AIRFLOW_HOME": str(home),
        "AIRFLOW_CONFIG": str(home / "airflow.cfg"),
        "BPM_AIRFLOW_DB_URL": deployment.airflow_database,
        "BPM_LAB": str(deployment.lab.folder.root),
        "BPM_MLFLOW_URL": deployment.mlflow_url,
    }


def _mlflow(deployment: Deployment) -> Command:
    """On loopback it shows the lab's own database. Shared, it has a login and the artifacts."""
    hosts = {"localhost", "127.0.0.1"}
    environment = {**MLFLOW_DEFAULTS, **dict.fromkeys(_MLFLOW_UNUSED, "false"), **os.environ}
    if deployment.broker is None:
        artifacts = deployment.lab.folder.private("mlflow").as_uri()
        store = tracking_uri(deployment.lab)
        options = ["--no-serve-artifacts", "--default-artifact-root", artifacts]
    else:
        store = required("BPM_MLFLOW_DB_URL")
        urls = deployment.mlflow_url, required("MLFLOW_TRACKING_URI")
        hosts |= {str(urlsplit(url).hostname) for url in urls}
        options = ["--app-name", "basic-auth"]
        options += ["--artifacts-destination", f"{required('BPM_OUTPUT_URL').rstrip('/')}/mlflow"]
        login = f"[mlflow]\ndefault_permission = READ\ndatabase_uri = {store.replace('%', '%%')}\n"
        OutputFolder(deployment.home).write(
            "mlflow.ini", f"{login}auth_cache_ttl_seconds = 60\n".encode()
        )
        environment |= {
            "MLFLOW_AUTH_ADMIN_PASSWORD": deployment.password,
            "MLFLOW_AUTH_ADMIN_USERNAME": USER,
            "MLFLOW_AUTH_CONFIG_PATH": str(deployment.home / "mlflow.ini"),
            "MLFLOW_FLASK_SERVER_SECRET_KEY": deployment.key("mlflow sessions"),
        }
    # In the environment, because any user can read a command line.
    environment["MLFLOW_BACKEND_STORE_URI"] = store
    environment.pop("MLFLOW_TRACKING_URI", None)
    options += ["--host", deployment.host, "--port", str(deployment.mlflow_port), "--workers", "1"]
    options += ["--allowed-hosts", ",".join(f"{host},{host}:*" for host in sorted(hosts))]
    return python_running("mlflow", "server", *options), environment
