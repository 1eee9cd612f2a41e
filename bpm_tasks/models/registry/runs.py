"""MLflow runs: logging to them, linking them to Airflow's, and closing what a kill left open."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry.names import model_name

if TYPE_CHECKING:
    from mlflow import MlflowClient


def log_facts(client: "MlflowClient", run_id: str, facts: Mapping[str, Any], step: int = 0) -> None:
    """Log numbers as metrics and words as tags."""
    from mlflow.entities import Metric, RunTag

    now_ms = int(time.time() * 1000)
    numbers = {name: value for name, value in facts.items() if isinstance(value, int | float)}
    client.log_batch(
        run_id,
        metrics=[Metric(name, float(value), now_ms, step) for name, value in numbers.items()],
        tags=[RunTag(name, value) for name, value in facts.items() if isinstance(value, str)],
    )


def link_to_airflow(office_run: OfficeRun, training: str | None, airflow_url: str) -> str | None:
    """Note the Airflow run on the training's MLflow run. Returns that run's path in MLflow's UI."""
    run_id = office_run.registry.parent_run_id(training)
    if run_id is None:
        return None
    with mlflow_client(office_run.lab) as client:
        run = client.get_run(run_id)
        first_url = run.data.tags.get("airflow_first_run", airflow_url)
        note = f"Airflow: the [first run]({first_url}) and the [latest]({airflow_url}) to use it."
        tags = {
            "airflow_first_run": first_url,
            "airflow_run": airflow_url,
            "mlflow.note.content": note,
        }
        for name, value in tags.items():
            client.set_tag(run_id, name, value)
    return f"/#/experiments/{run.info.experiment_id}/runs/{run_id}"


def close_abandoned_runs(lab: Lab) -> None:
    with mlflow_client(lab) as client:
        for office in lab.settings.offices:
            with lab.warehouse.lock("registry", office):
                if experiment := client.get_experiment_by_name(model_name(office)):
                    close_open_runs(client, experiment.experiment_id)


def close_open_runs(client: "MlflowClient", experiment_id: str) -> None:
    """Our runs are open only under the office's registry lock, which the caller holds."""
    for run in client.search_runs([experiment_id], "attributes.status = 'RUNNING'"):
        if "training" in run.data.tags:
            client.set_terminated(run.info.run_id, "KILLED")


def restore_deleted_runs(client: "MlflowClient", office: str, training: str) -> None:
    """A training that is in use needs its runs, to carry its scores."""
    from mlflow.entities import ViewType

    if experiment := client.get_experiment_by_name(model_name(office)):
        if experiment.lifecycle_stage != "active":
            client.restore_experiment(experiment.experiment_id)
        ours = f"tags.training = '{training}'"
        for run in client.search_runs([experiment.experiment_id], ours, ViewType.DELETED_ONLY):
            if "scoring" not in run.data.tags:
                client.restore_run(run.info.run_id)
