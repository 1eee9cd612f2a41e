"""An office's alias, kept in step with the record of decisions.

A decision is recorded first and the alias set after, so the next run mends a kill between them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from bpm_tasks.errors import Unavailable, UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.promotion.history import Decision, latest_decision, record
from bpm_tasks.registry.connection import mlflow_client
from bpm_tasks.registry.location import ALIAS, model_name, registry_key
from bpm_tasks.registry.versions import register, registered_versions
from bpm_tasks.scoring.steps import honest_brier, score
from bpm_tasks.training.stored import ModelKey, current_training, stored_network

if TYPE_CHECKING:
    from mlflow import MlflowClient


@dataclass(frozen=True)
class Alias:
    lab: Lab
    client: "MlflowClient"
    office: str

    @property
    def decision(self) -> Decision:
        return latest_decision(self.lab.warehouse, self.office)

    def version_of(self, model: ModelKey) -> int:
        register(self.lab, self.office, model.training)  # It may be deleted, or the registry new.
        return int(registered_versions(self.lab, self.office)[model].version)

    def model_of(self, version: int, advice: str = "") -> ModelKey:
        versions = {
            row.version: key for key, row in registered_versions(self.lab, self.office).items()
        }
        if version not in versions:
            raise UserError(
                f"Version {version} of {model_name(self.office)} is none of this lab's updated "
                f"BPMs, whose versions are {', '.join(map(str, versions))}. {advice}".strip()
            )
        return versions[version]

    def give(self, model: ModelKey, decision: Decision) -> Decision:
        """Record `decision` with `model` as the holder, and point the alias at it."""
        version = self.version_of(model)
        moves = version != self._in_registry()
        if moves:
            self._try(model, version)
        decision = replace(decision, training=model.training, alpha=model.alpha, version=version)
        record(self.lab.warehouse, self.office, decision)
        self._point_at(version, moves)
        return decision

    def brier(self, model: ModelKey) -> float | None:
        training = self.lab.warehouse.mark(self.office, "training") or model.training
        return honest_brier(self.lab, score(self.lab, self.office, training), model)

    def reconcile(self) -> None:
        decision, actual = self.decision, self._in_registry()
        wanted = self.version_of(decision.holder) if decision.holder else None
        last_set = self.lab.warehouse.mark(self.office, self._mark)
        if actual is not None and actual != wanted and str(actual) != last_set:
            model = self.model_of(actual, "The alias is on it: move or remove that in MLflow.")
            reason = "The alias was moved by hand in MLflow."
            self.give(
                model, replace(decision, action="chosen", reason=reason, brier=self.brier(model))
            )
        elif decision.holder and wanted != decision.version:
            reason = "It was not in the registry, and has been registered again."
            self.give(decision.holder, replace(decision, action="kept", reason=reason))
        elif decision.holder and wanted is not None:
            if actual != wanted:
                self._try(decision.holder, wanted)
            self._point_at(wanted, actual != wanted)

    @property
    def _mark(self) -> str:
        return f"alias in {registry_key()}"

    def _in_registry(self) -> int | None:
        version = self.client.get_registered_model(model_name(self.office)).aliases.get(ALIAS)
        return None if version is None else int(version)

    def _point_at(self, version: int, moves: bool) -> None:
        if moves:
            self.client.set_registered_model_alias(model_name(self.office), ALIAS, str(version))
        self.lab.warehouse.set_mark(self.office, self._mark, str(version))

    def _try(self, model: ModelKey, version: int) -> None:
        """Load a version from the registry, and check that it is the model that was scored."""
        import mlflow.pyfunc

        from bpm_tasks.registry.flavour import INPUT_EXAMPLE

        location = self.client.get_model_version_download_uri(model_name(self.office), str(version))
        expected = stored_network(self.lab.warehouse, model).predict(INPUT_EXAMPLE)
        try:
            loaded = mlflow.pyfunc.load_model(location).predict(INPUT_EXAMPLE)["p_light_on"]
        except Exception as error:  # A damaged artifact can fail in any way.
            raise Unavailable(
                f"Version {version} does not load from the registry, so the alias stays: {error}"
            ) from error
        if not np.allclose(loaded, expected, atol=1e-5):
            raise UserError(f"Version {version} is not the model scored, so the alias stays.")


@contextmanager
def holding_alias(lab: Lab, office: str, training: str | None = None) -> Iterator[Alias]:
    """The office's alias, which nobody else compares against or moves meanwhile."""
    lab.folder.office(office)
    in_use = (
        latest_decision(lab.warehouse, office).training or training or current_training(lab, office)
    )
    register(lab, office, in_use)
    with lab.warehouse.lock("promotion", office), mlflow_client(lab) as client:
        alias = Alias(lab, client, office)
        alias.reconcile()
        yield alias
