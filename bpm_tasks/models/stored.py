"""Trainings and updated BPMs, as the warehouse holds them."""

from dataclasses import dataclass
from typing import NamedTuple

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.warehouse.database import Warehouse
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.models.office_run import OfficeRun


class ModelKey(NamedTuple):
    """Names one updated BPM, whichever registry holds it."""

    training: str
    alpha: float


@dataclass(frozen=True)
class StoredTraining:
    training: str
    settings: MethodSettings
    digests: dict[str, str]
    synthetic: SyntheticIve


def current_training(run: OfficeRun) -> str:
    """The training whose updated BPMs the office was last given."""
    has_experiment = run.lab.folder.office(run.office).experiment is not None
    training = run.state.training
    if training is None:
        fix = "run `bpm run`" if has_experiment else "give it an `experiment` in lab.toml"
        raise UserError(f"{run.office} has no models yet: {fix}.")
    return training


def stored_training(warehouse: Warehouse, training: str) -> StoredTraining:
    (row,) = warehouse.rows("training.whole", training=training)
    return StoredTraining(
        training,
        MethodSettings.model_validate(row.settings),
        row.digests,
        SyntheticIve.from_bytes(bytes(row.synthetic_ive)),
    )


def stored_network(warehouse: Warehouse, model: ModelKey) -> Network:
    (row,) = warehouse.rows("training.network", **model._asdict())
    return Network.from_bytes(bytes(row.network))


def models_of(warehouse: Warehouse, training: str) -> list[ModelKey]:
    rows = warehouse.rows("training.ratios", training=training)
    return [ModelKey(training, row.alpha) for row in rows]


@dataclass(frozen=True)
class StoredCheckpoint:
    """In the warehouse, so that any worker can take up a killed training."""

    warehouse: Warehouse
    training: str
    job: str

    def load(self) -> bytes | None:
        row = self.warehouse.row("training.checkpoint", training=self.training, job=self.job)
        return bytes(row.state) if row else None

    def save(self, state: bytes) -> None:
        self.warehouse.run(
            "training.save_checkpoint", training=self.training, job=self.job, state=state
        )
