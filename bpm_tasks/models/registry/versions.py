"""An office's registered model in MLflow, and the warehouse's record of its versions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bpm_tasks.lab.tracking import mlflow_client, registry_key
from bpm_tasks.lab.warehouse.database import Row
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.runs import restore_deleted_runs

if TYPE_CHECKING:
    from mlflow import MlflowClient


class OfficeRegistry:
    def __init__(self, run: OfficeRun) -> None:
        self._run, self._lab, self._office = run, run.lab, run.office
        self._checked_trainings: set[str] = set()

    def versions(self) -> dict[ModelKey, Row]:
        """The registered models, each with its `version`, `run_id` and `parent_run_id`."""
        key = {"registry": registry_key(), "office": self._office}
        rows = self._lab.warehouse.rows("registry.versions", **key)
        return {ModelKey(row.training, row.alpha, row.calibration): row for row in rows}

    def parent_run_id(self, training: str | None) -> str | None:
        own = (row for row in self.versions().values() if row.training == training)
        return next((str(row.parent_run_id) for row in own), None)

    def candidates(self, training: str) -> list[ModelKey]:
        calibrated = self._run.models.latest_calibrated(self._office, training)
        return self._run.models.updated_bpms(training) + ([calibrated] if calibrated else [])

    def ensure_registered(self, training: str, models: Sequence[ModelKey] = ()) -> None:
        """Register what is missing, which includes what was deleted in MLflow's UI."""
        if models or self.candidates(training):
            self._notice_deletions(training)
            self.register_missing(training, models)

    def register_missing(self, training: str, models: Sequence[ModelKey] = ()) -> None:
        """These of the training's models, or else its candidates.

        If the warehouse knows of every version, this does not even import MLflow.
        """
        wanted = models or self.candidates(training)
        if set(wanted) <= self.versions().keys():
            return
        self._notice_deletions(training)
        with self._locked_client() as client:
            from bpm_tasks.models.registry.registration import Registration

            registered = self.versions()
            if missing := [model for model in wanted if model not in registered]:
                registration = Registration(self._run, client, training)
                registration.complete(missing, self._version_by_run(client))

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
