"""Writing an office's latest scores to MLflow: some 600 metrics, and each version's description.

They change with every download. MLflow can only add to a metric's history, which for an office that
is rescored hourly comes to 1.5 GB a year. So where we can reach its database we write there, and
each score takes the place of the one before, if that is of the same four weeks.
"""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import mlflow_client, registry_transaction
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.models.registry.notes import keeping_notes
from bpm_tasks.models.registry.runs import log_facts

if TYPE_CHECKING:
    from mlflow import MlflowClient

PERIOD_S = 28 * 86_400  # With its indexes, each period's points take 0.7 MB an office.
MetricsByRun = Mapping[str, Mapping[str, float]]


class Scoreboard(Protocol):
    def log(self, metrics: MetricsByRun) -> None: ...
    def describe(self, name: str, by_version: Mapping[int, str]) -> None:
        """Keeps what users have added to the descriptions of this registered model's versions."""


@contextmanager
def scoreboard(lab: Lab) -> Iterator[Scoreboard]:
    with registry_transaction(lab) as transaction:
        if transaction:
            yield _InDatabase(transaction)
        else:
            with mlflow_client(lab) as client:
                yield _ThroughClient(client)


def _step(now_s: float) -> int:
    """When this period began, counting from 1970. MLflow shows the latest of the highest step."""
    return int(now_s // PERIOD_S * PERIOD_S)


@dataclass(frozen=True)
class _InDatabase:
    transaction: Transaction

    def log(self, metrics: MetricsByRun) -> None:
        now_s = time.time()
        rows = [(run_id, *metric) for run_id, own in metrics.items() for metric in own.items()]
        self.transaction.run(
            "mlflow.replace_metrics",
            run_ids=[run_id for run_id, _, _ in rows],
            keys=[key for _, key, _ in rows],
            numbers=[None if math.isnan(value) else float(value) for _, _, value in rows],
            step=_step(now_s),
            now_ms=int(now_s * 1000),
        )

    def describe(self, name: str, by_version: Mapping[int, str]) -> None:
        current = dict(self.transaction.rows("mlflow.descriptions", name=name))
        self.transaction.run(
            "mlflow.describe",
            name=name,
            versions=list(by_version),
            descriptions=[keeping_notes(ours, current.get(at)) for at, ours in by_version.items()],
            now_ms=int(time.time() * 1000),
        )


@dataclass(frozen=True)
class _ThroughClient:
    client: MlflowClient

    def log(self, metrics: MetricsByRun) -> None:
        for run_id, own in metrics.items():
            log_facts(self.client, run_id, own, _step(time.time()))

    def describe(self, name: str, by_version: Mapping[int, str]) -> None:
        for version, ours in by_version.items():
            current = self.client.get_model_version(name, str(version)).description
            self.client.update_model_version(name, str(version), keeping_notes(ours, current))
