"""The command and the environment of each server, for `bpm up` and `bpm serve` alike."""

import json
import os
import secrets
import socket
import sys
from urllib.parse import urlsplit

from bpm_tasks._util.digests import digest
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import DAGS, PLUGINS
from bpm_tasks.lab.output import OutputFolder
from bpm_tasks.lab.registry_database import migrate_registry
from bpm_tasks.lab.services.deployment import LOOPBACK, USER, Deployment, required
from bpm_tasks.lab.services.launch import python_running
from bpm_tasks.lab.tracking import MLFLOW_DEFAULTS, tracking_uri

Command = tuple[list[str], dict[str, str]]

# Each can be changed through the same variable.
_AIRFLOW_TUNING = {
    "AIRFLOW__API__WORKERS": "1",
    # A training, a ranking, and a place that is always left for ingestion.
    "AIRFLOW__CELERY__WORKER_CONCURRENCY": "3",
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
        # None of our tasks needs it, but without one Airflow's home page shows the lab as unwell.
        "triggerer": ["triggerer", "--skip-serve-logs"],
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
    jobs = {
        "scheduler": "SchedulerJob",
        "dag-processor": "DagProcessorJob",
        "triggerer": "TriggererJob",
    }
    if component in jobs:
        return ["airflow", "jobs", "check", "--local", "--job-type", jobs[component]]
    if component == "worker":
        app = "airflow.providers.celery.executors.celery_executor.app"
        return ["celery", "--app", app, "inspect", "ping", "--timeout", "10", "-d", worker]
    raise UserError("--check is for the scheduler, the dag-processor, the triggerer and a worker.")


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
    if sys.platform == "linux":  # Or tasks would not inherit what `pipeline.preloaded` imports.
        settings["CORE__MP_START_METHOD"] = "fork"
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
    """On one machine it shows the lab's own database and folder. Else it keeps the shared ones."""
    urls = [urlsplit(deployment.mlflow_url)]
    environment = {**MLFLOW_DEFAULTS, **dict.fromkeys(_MLFLOW_UNUSED, "false"), **os.environ}
    if deployment.broker is None:
        app, store = "bpm", tracking_uri(deployment.lab)
        files = environment["BPM_MLFLOW_FILES"] = deployment.lab.folder.private("mlflow").as_uri()
        options = ["--default-artifact-root", files]
        # MLflow takes the password only as it makes this file, so a new password gets a new file.
        name = digest(deployment.key(deployment.password))[:8]
        logins = f"sqlite:///{deployment.home / f'mlflow-logins-{name}.db'}"
    else:
        app, options, store = "basic-auth", [], required("BPM_MLFLOW_DB_URL")
        files, logins = f"{required('BPM_OUTPUT_URL').rstrip('/')}/mlflow", store
        urls.append(urlsplit(required("MLFLOW_TRACKING_URI")))
        migrate_registry(store)
    settings = f"default_permission = READ\ndatabase_uri = {logins.replace('%', '%%')}\n"
    OutputFolder(deployment.home).write(
        "mlflow.ini", f"[mlflow]\n{settings}auth_cache_ttl_seconds = 60\n".encode()
    )
    # In the environment, because any user can read a command line.
    environment |= {
        "MLFLOW_AUTH_ADMIN_PASSWORD": deployment.password,
        "MLFLOW_AUTH_ADMIN_USERNAME": USER,
        "MLFLOW_AUTH_CONFIG_PATH": str(deployment.home / "mlflow.ini"),
        "MLFLOW_BACKEND_STORE_URI": store,
        "MLFLOW_FLASK_SERVER_SECRET_KEY": deployment.key("mlflow sessions"),
    }
    environment.pop("MLFLOW_TRACKING_URI", None)
    hosts = sorted({"localhost", LOOPBACK, *(str(url.hostname) for url in urls)})
    options += ["--app-name", app, "--artifacts-destination", files, "--workers", "1"]
    options += ["--host", deployment.host, "--port", str(deployment.mlflow_port)]
    options += ["--allowed-hosts", ",".join(f"{host},{host}:*" for host in hosts)]
    options += ["--cors-allowed-origins", ",".join(f"{url.scheme}://{url.netloc}" for url in urls)]
    return python_running("mlflow", "server", *options), environment
