"""Opening the lab's MLflow: its own database in the private cluster, or the server it names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sqlalchemy.exc import DBAPIError

from bpm_tasks._util.errors import Unavailable
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.warehouse.database import Transaction

if TYPE_CHECKING:
    from mlflow import MlflowClient

MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # The default waits four minutes for a dead server.
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


def external_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def registry_key() -> str:
    """Names the registry in the warehouse, without any password that its URI holds."""
    if uri := external_uri():
        parts = urlsplit(uri)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")
    return "private"


def tracking_uri(lab: Lab) -> str:
    """What to give MLflow to reach this lab's registry while the lab is open."""
    _set_defaults()
    return external_uri() or lab.own_registry_url


@contextmanager
def registry_transaction(lab: Lab) -> Iterator[Transaction | None]:
    """On MLflow's database. None if the registry is someone else's server."""
    _set_defaults()
    url = os.environ.get("BPM_MLFLOW_DB_URL") if external_uri() else lab.own_registry_url
    if not url:
        yield None
        return
    try:
        with lab.engine(url).begin() as connection:
            yield Transaction(connection)
    except DBAPIError as error:
        advice = " Check that BPM_MLFLOW_DB_URL names it." if external_uri() else ""
        reason = str(error.orig).splitlines()[0].rstrip(".")
        raise Unavailable(f"MLflow's database failed: {reason}.{advice}") from error


def _set_defaults() -> None:
    """MLflow reads some of them as it is imported."""
    for name, value in MLFLOW_DEFAULTS.items():
        os.environ.setdefault(name, value)


@contextmanager
def mlflow_client(lab: Lab) -> Iterator[MlflowClient]:
    uri = tracking_uri(lab)
    from mlflow import MlflowClient, MlflowException
    from mlflow.tracking._tracking_service.utils import _artifact_repos_cache

    # MLflow remembers a run's folder by its id alone, which a copy of the lab shares.
    _artifact_repos_cache.clear()
    try:
        yield MlflowClient(uri, uri)
    except MlflowException as error:
        if error.get_http_status_code() in (401, 403):
            raise Unavailable(
                f"MLflow ({registry_key()}) refused the login. Check MLFLOW_TRACKING_USERNAME and "
                "MLFLOW_TRACKING_PASSWORD."
            ) from error
        reason = str(error.message).replace(uri, registry_key()).splitlines()[0]
        raise Unavailable(f"MLflow ({registry_key()}) failed: {reason}") from error
