"""An office's alias, kept in step with the record of decisions.

We record a decision in the warehouse first, and then set the alias in MLflow. If the process is
killed between the two, the next run sees that they differ, and sets the alias.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bpm_tasks._util.errors import Unavailable, UserError
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.history import Decision, latest_decision, record
from bpm_tasks.models.registry.aliases import aliased_versions
from bpm_tasks.models.registry.names import ALIAS, model_name

if TYPE_CHECKING:
    from mlflow import MlflowClient

_MOVE_IT = "The alias is on it: move or remove that in MLflow."


class Alias:
    def __init__(self, run: OfficeRun, client: MlflowClient) -> None:
        self._run, self._client, self._name = run, client, model_name(run.office)
        version = client.get_registered_model(self._name).aliases.get(ALIAS)
        self._version_in_mlflow = None if version is None else int(version)

    @property
    def decision(self) -> Decision:
        return latest_decision(self._run.lab.warehouse, self._run.office)

    def version_of(self, model: ModelKey) -> int:
        self._run.registry.ensure_registered(model.training, [model])  # It may have been deleted.
        return int(self._run.registry.versions()[model].version)

    def give(self, model: ModelKey, decision: Decision) -> Decision:
        """Record `decision` with `model` as the holder, and point the alias at it."""
        version = self.version_of(model)
        if version != self._version_in_mlflow:
            self._check_it_loads(model, version)
        decision = replace(decision, **model._asdict(), version=version)
        record(self._run.lab.warehouse, self._run.office, decision)
        self._point_at(version)
        return decision

    def brier(self, model: ModelKey) -> float | None:
        return self._run.scoring(self._run.state.training or model.training).brier(model)

    def reconcile(self) -> None:
        """Follow a move by hand in MLflow. Mend any other difference from the latest decision."""
        decision, actual = self.decision, self._version_in_mlflow
        wanted = self.version_of(decision.holder) if decision.holder else None
        last_set = self._run.state.aliased_version
        if actual is not None and actual != wanted and str(actual) != last_set:
            model = self._run.registry.model_of(actual, _MOVE_IT)
            lifted = f" That ends the pin on version {decision.version}." if decision.pinned else ""
            reason = f"The alias was moved by hand in MLflow.{lifted}"
            brier = self.brier(model)
            self.give(model, Decision("chosen", reason, brier=brier, evidence=decision.evidence))
        elif decision.holder and wanted != decision.version:
            reason = "It was not in the registry, and has been registered again."
            self.give(decision.holder, replace(decision, action="kept", reason=reason))
        elif decision.holder and wanted is not None:
            if actual != wanted:
                self._check_it_loads(decision.holder, wanted)
            self._point_at(wanted)

    def _point_at(self, version: int) -> None:
        if version != self._version_in_mlflow:
            self._client.set_registered_model_alias(self._name, ALIAS, str(version))
            self._version_in_mlflow = version
        self._run.state.aliased_version = str(version)

    def _check_it_loads(self, model: ModelKey, version: int) -> None:
        """Load a version from the registry, and check that it is the model that was scored."""
        import mlflow.pyfunc

        from bpm_tasks.models.registry.flavour import input_example

        location = self._client.get_model_version_download_uri(self._name, str(version))
        predictor = self._run.models.predictor(model)
        example = input_example(predictor.factors)
        try:
            loaded = mlflow.pyfunc.load_model(location).predict(example)["p_light_on"]
        except Exception as error:  # A damaged artifact can fail in any way.
            raise Unavailable(
                f"Version {version} does not load from the registry, so the alias stays: {error}"
            ) from error
        if not np.allclose(loaded, predictor.predict(example), atol=1e-5):
            raise UserError(f"Version {version} is not the model scored, so the alias stays.")


@contextmanager
def holding_alias(run: OfficeRun, training: str | None = None) -> Iterator[Alias]:
    """The office's alias, which nobody else compares against or moves meanwhile."""
    latest = latest_decision(run.lab.warehouse, run.office)
    if holder := latest.holder:
        run.registry.ensure_registered(holder.training, [holder])
    else:
        run.registry.ensure_registered(training or run.current_training())
    if not run.registry.versions():
        raise UserError(f"{run.office} has no models yet. {latest.reason}")
    with run.lab.warehouse.lock("promotion", run.office), mlflow_client(run.lab) as client:
        alias = Alias(run, client)
        alias.reconcile()
        yield alias


def follow_a_move(run: OfficeRun) -> None:
    """Record a move by hand in MLflow, even in a run whose earlier stages have failed."""
    if not run.registry.versions():
        return
    seen = str(aliased_versions(run.lab, run.office).get(run.office, 0))
    try:
        if seen != (run.state.aliased_version or "0"):
            with holding_alias(run):
                seen = run.state.aliased_version or "0"
    except Unavailable:
        raise
    except UserError:  # Only another move can mend it, so until then the office has no work.
        run.state.alias_last_seen = seen
        raise
    run.state.alias_last_seen = seen


def current_holder(run: OfficeRun) -> ModelKey | None:
    """Counts a move by hand in MLflow that no run has recorded yet. Changes nothing."""
    actual = aliased_versions(run.lab, run.office).get(run.office)
    if actual is not None and str(actual) != run.state.aliased_version:
        return run.registry.model_of(actual, _MOVE_IT)
    return latest_decision(run.lab.warehouse, run.office).holder
