"""MLflow runs: logging to them, linking them to Airflow's, and closing what a kill left open."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.notes import keeping_notes

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

DESCRIPTION_TAG = "mlflow.note.content"  # Of a run or an experiment.


def log_facts(client: MlflowClient, run_id: str, facts: Mapping[str, Any], step: int = 0) -> None:
    """Log numbers as metrics and words as tags."""
    from mlflow.entities import Metric, RunTag

    now_ms = int(time.time() * 1000)
    numbers = {name: value for name, value in facts.items() if isinstance(value, int | float)}
    client.log_batch(
        run_id,
        metrics=[Metric(name, float(value), now_ms, step) for name, value in numbers.items()],
        tags=[RunTag(name, value) for name, value in facts.items() if isinstance(value, str)],
    )


def describe_run(client: MlflowClient, run: Run, ours: str) -> None:
    described = keeping_notes(ours, run.data.tags.get(DESCRIPTION_TAG))
    client.set_tag(run.info.run_id, DESCRIPTION_TAG, described)


def window_run(client: MlflowClient, experiment_id: str, scoring: str) -> Run | None:
    return next(iter(client.search_runs([experiment_id], f"tags.scoring = '{scoring}'")), None)


def link_to_airflow(
    office_run: OfficeRun, training: str | None, airflow_url: str
) -> dict[str, str] | None:
    """Note the Airflow run on the MLflow run with its scores. Returns that run's ids.

    That is the training's run, or a window's own. A window with too few events has none.
    """
    run_id, window = office_run.registry.parent_run_id(training), office_run.options.window
    if run_id is None or training is None or office_run.options.dry_run:
        return None
    with mlflow_client(office_run.lab) as client:
        run, summary = client.get_run(run_id), ""
        if window:
            scoring = office_run.scoring(training, window)
            if (own := window_run(client, run.info.experiment_id, scoring.id)) is None:
                return None
            run, summary = own, f"{scoring.summary}\n\n"
        first_url = run.data.tags.get("airflow_first_run", airflow_url)
        links = {"airflow_first_run": first_url, "airflow_run": airflow_url}
        note = f"Airflow: the [first run]({first_url}) and the [latest]({airflow_url}) to use it."
        log_facts(client, run.info.run_id, links)
        describe_run(client, run, summary + note)
    return {"experiment_id": run.info.experiment_id, "run_id": run.info.run_id}


def page_of(runs: Sequence[Mapping[str, str]]) -> str | None:
    """The path in MLflow's UI that shows these runs."""
    if len(runs) > 1:
        ids = (quote(json.dumps([run[key] for run in runs])) for key in ("run_id", "experiment_id"))
        return "/#/compare-runs?runs={}&experiments={}".format(*ids)
    return "/#/experiments/{experiment_id}/runs/{run_id}".format(**runs[0]) if runs else None


def close_abandoned_runs(lab: Lab) -> None:
    with mlflow_client(lab) as client:
        for office in lab.settings.offices:
            with lab.warehouse.lock("registry", office):
                if experiment := client.get_experiment_by_name(model_name(office)):
                    close_open_runs(client, experiment.experiment_id)


def close_open_runs(client: MlflowClient, experiment_id: str) -> None:
    """Our runs are open only under the office's registry lock, which the caller holds."""
    for run in client.search_runs([experiment_id], "attributes.status = 'RUNNING'"):
        if "training" in run.data.tags:
            client.set_terminated(run.info.run_id, "KILLED")


def restore_deleted_runs(client: MlflowClient, office: str, training: str) -> None:
    """A training that is in use needs its runs, to carry its scores."""
    from mlflow.entities import ViewType

    if experiment := client.get_experiment_by_name(model_name(office)):
        if experiment.lifecycle_stage != "active":
            client.restore_experiment(experiment.experiment_id)
        ours = f"tags.training = '{training}'"
        for run in client.search_runs([experiment.experiment_id], ours, ViewType.DELETED_ONLY):
            if "scoring" not in run.data.tags:
                client.restore_run(run.info.run_id)
