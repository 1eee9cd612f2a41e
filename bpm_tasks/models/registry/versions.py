"""Registering a training: a parent run, and a child run and a version for each updated BPM.

Every step looks for its own result first, so a retry finishes the work and doubles nothing.
"""

import json
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bpm_tasks._util import progress
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import external_uri, mlflow_client, registry_key
from bpm_tasks.lab.warehouse.database import Row
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.registry import descriptions
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.runs import close_open_runs, restore_deleted_runs
from bpm_tasks.models.stored import ModelKey, models_of, stored_network, stored_training

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run


class OfficeRegistry:
    """An office's registered model in MLflow, and the warehouse's record of its versions."""

    def __init__(self, lab: Lab, office: str) -> None:
        self._lab, self._office = lab, office
        self._checked_trainings: set[str] = set()

    def versions(self) -> dict[ModelKey, Row]:
        """The registered updated BPMs, each with its `version`, `run_id` and `parent_run_id`."""
        key = {"registry": registry_key(), "office": self._office}
        rows = self._lab.warehouse.rows("registry.versions", **key)
        return {ModelKey(row.training, row.alpha): row for row in rows}

    def parent_run_id(self, training: str) -> str:
        return next(
            str(r.parent_run_id) for r in self.versions().values() if r.training == training
        )

    def ensure_registered(self, training: str) -> None:
        """Register what is missing, which includes what was deleted in MLflow's UI."""
        self._notice_deletions(training)
        self.register_missing(training)

    def register_missing(self, training: str) -> None:
        """If the warehouse knows of every version, this does not even import MLflow."""
        if self._is_registered(training):
            return
        self._notice_deletions(training)
        with self._locked_client() as client:
            if not self._is_registered(training):
                registration = _Registration(self._lab, client, self._office, training)
                registration.complete(self._version_by_run(client))

    def _is_registered(self, training: str) -> bool:
        return self.versions().keys() >= set(models_of(self._lab.warehouse, training))

    def _notice_deletions(self, training: str) -> None:
        """Asks MLflow once in a run. What is deleted after that is noticed by the next."""
        if training in self._checked_trainings:
            return
        with self._locked_client() as client:
            if not self._checked_trainings:
                self._lab.warehouse.run(
                    "registry.forget_deleted",
                    registry=registry_key(),
                    office=self._office,
                    run_ids=list(self._version_by_run(client)),
                )
            restore_deleted_runs(client, self._office, training)
        self._checked_trainings.add(training)

    def _version_by_run(self, client: "MlflowClient") -> dict[str, int]:
        versions = client.search_model_versions(f"name = '{model_name(self._office)}'")
        return {str(version.run_id): int(version.version) for version in versions}

    @contextmanager
    def _locked_client(self) -> Iterator["MlflowClient"]:
        with self._lab.warehouse.lock("registry", self._office), mlflow_client(self._lab) as client:
            yield client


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


class _Registration:
    def __init__(self, lab: Lab, client: "MlflowClient", office: str, training: str) -> None:
        self._lab, self._client, self._office = lab, client, office
        self._name = model_name(office)
        self._training = stored_training(lab.warehouse, training)
        self._experiment_id = self._experiment()
        close_open_runs(client, self._experiment_id)
        found = client.search_runs([self._experiment_id], f"tags.training = '{training}'")
        self._runs = {
            run.data.tags.get("alpha"): run for run in found if "scoring" not in run.data.tags
        }

    def complete(self, numbers: dict[str, int]) -> None:
        """`numbers` has the version of each run that has one."""
        training = self._training.training
        self._create_model()
        parent = self._run(f"training {training[:8]}", {})
        ratios = self._lab.warehouse.rows("training.ratios", training=training)
        rows = []
        for done, (alpha, facts) in enumerate(ratios):
            progress.report("Registering the updated BPMs", done / len(ratios))
            tags = {"alpha": f"{alpha:g}", "mlflow.parentRunId": parent.info.run_id}
            child = self._run(f"alpha {alpha:g}", tags)
            run_id = child.info.run_id
            if run_id not in numbers:
                log_facts(self._client, run_id, facts)
                numbers[run_id] = self._add_version(child, ModelKey(training, alpha))
            self._client.set_terminated(run_id)
            rows.append((alpha, numbers[run_id], run_id, parent.info.run_id))
        self._client.set_terminated(parent.info.run_id)
        OfficeState(self._lab.warehouse, self._office).logged_scoring = None
        with self._lab.warehouse.transaction() as transaction:
            key = {"registry": registry_key(), "office": self._office, "training": training}
            transaction.run("registry.forget_training", **key)
            transaction.insert("registry.add_versions", [(*key.values(), *row) for row in rows])

    def _experiment(self) -> str:
        if experiment := self._client.get_experiment_by_name(self._name):
            return str(experiment.experiment_id)
        artifacts = None  # A server says where they go.
        if not (external_uri() or "").startswith("http"):
            artifacts = (self._lab.folder.private("mlflow") / self._name).as_uri()
        kind = {"mlflow.experimentKind": "custom_model_development"}  # The UI's view of runs.
        return self._client.create_experiment(self._name, artifacts, kind)

    def _create_model(self) -> None:
        if not self._client.search_registered_models(f"name = '{self._name}'"):
            self._client.create_registered_model(
                self._name,
                description=descriptions.of_model(self._office, self._training.synthetic.factors),
            )

    def _run(self, name: str, tags: dict[str, str]) -> "Run":
        from mlflow.entities import Dataset, DatasetInput, Param

        run = self._runs.get(tags.get("alpha")) or self._client.create_run(
            self._experiment_id,
            run_name=name,
            tags={"training": self._training.training, "office": self._office, **tags},
        )
        params = {
            **self._training.settings.model_dump(mode="json"),
            **{f"{name}_digest": value for name, value in self._training.digests.items()},
            **({"alpha": tags["alpha"]} if "alpha" in tags else {}),
        }
        self._client.log_batch(
            run.info.run_id,
            params=[
                Param(k, v if isinstance(v, str) else json.dumps(v)) for k, v in params.items()
            ],
        )
        datasets = [
            DatasetInput(Dataset(name, value[:32], "code", "{}"))
            for name, value in self._training.digests.items()
        ]
        self._client.log_inputs(run.info.run_id, datasets)
        return run

    def _add_version(self, run: "Run", model: ModelKey) -> int:
        from bpm_tasks.method.network.keras_file import save_keras
        from bpm_tasks.models.registry.flavour import save_model

        network = stored_network(self._lab.warehouse, model)
        with tempfile.TemporaryDirectory() as scratch:
            save_model(network, Path(scratch, "model"))
            save_keras(network, Path(scratch, "network.keras"))
            self._client.log_artifacts(run.info.run_id, scratch)
        version = self._client.create_model_version(
            self._name,
            f"{run.info.artifact_uri}/model",
            run.info.run_id,
            tags={"alpha": f"{model.alpha:g}", "training": model.training},
            description=descriptions.of_version(model.alpha, network.factors),
        )
        return int(version.version)
