"""An office's registered model in MLflow, and the warehouse's record of its versions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.tracking import mlflow_client, registry_key
from bpm_tasks.lab.warehouse.database import Row
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry.files import lacks_files, log_model_files
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.runs import restore_deleted_runs

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion


class OfficeRegistry:
    def __init__(self, run: OfficeRun) -> None:
        self._run, self._lab, self._office = run, run.lab, run.office
        self._checked_trainings: set[str] = set()

    def versions(self) -> dict[ModelKey, Row]:
        """The registered models, each with its `version`, `run_id` and `parent_run_id`."""
        key = {"registry": registry_key(), "office": self._office}
        rows = self._lab.warehouse.rows("registry.versions", **key)
        return {ModelKey(row.training, row.alpha, row.calibration): row for row in rows}

    def model_of(self, version: int, advice: str = "") -> ModelKey:
        models = {row.version: key for key, row in self.versions().items()}
        if version not in models:
            raise UserError(
                f"Version {version} of {model_name(self._office)} is none of this lab's "
                f"models, whose versions are {', '.join(map(str, models))}. {advice}".strip()
            )
        return models[version]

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
                registration.complete(
                    missing,
                    {str(each.run_id): int(each.version) for each in self._in_mlflow(client)},
                )

    def _notice_deletions(self, training: str) -> None:
        """Asks MLflow once in a run. What is deleted after that is noticed by the next."""
        if training in self._checked_trainings:
            return
        with self._locked_client() as client:
            if not self._checked_trainings:
                in_mlflow = self._in_mlflow(client)
                self._lab.warehouse.run(
                    "registry.forget_deleted",
                    registry=registry_key(),
                    office=self._office,
                    run_ids=[str(version.run_id) for version in in_mlflow],
                )
                self._mend_files(client, in_mlflow)
            restore_deleted_runs(client, self._office, training)
        self._checked_trainings.add(training)

    def _mend_files(self, client: MlflowClient, in_mlflow: list[ModelVersion]) -> None:
        lacking = {each.run_id for each in in_mlflow if lacks_files(str(each.source))}
        models = {
            row.run_id: model for model, row in self.versions().items() if row.run_id in lacking
        }
        if not models:
            return
        progress.tell(
            f"{self._office}: the files of {len(models)} versions were missing from the registry, "
            "and are written again from the warehouse. Files that you added to them are lost."
        )
        self._run.state.logged_ranking = self._run.state.report_fingerprint = None
        for training in {model.training for model in models.values()}:
            restore_deleted_runs(client, self._office, training)
        for run_id, model in models.items():
            log_model_files(client, run_id, self._run.models.predictor(model))

    def _in_mlflow(self, client: MlflowClient) -> list[ModelVersion]:
        return list(client.search_model_versions(f"name = '{model_name(self._office)}'"))

    @contextmanager
    def _locked_client(self) -> Iterator[MlflowClient]:
        with self._lab.warehouse.lock("registry", self._office), mlflow_client(self._lab) as client:
            yield client
