"""Trainings, updated BPMs and calibrated BPMs, as the warehouse holds them."""

from dataclasses import dataclass
from functools import lru_cache

from bpm_tasks.lab.warehouse.database import Warehouse
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.factors import FACTORS, Factors
from bpm_tasks.method.lamp.held_out import HeldOut
from bpm_tasks.method.lamp.model import LampModel, Prior
from bpm_tasks.method.lamp.uncalibrated import as_lamp_model
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.models.keys import ModelKey


@dataclass(frozen=True)
class StoredTraining:
    training: str
    settings: MethodSettings
    digests: dict[str, str]
    synthetic: SyntheticIve | None  # None for an office with no experiment.

    @property
    def factors(self) -> Factors:
        return self.synthetic.factors if self.synthetic else FACTORS

    @property
    def existing_as_prior(self) -> dict[float, Prior]:
        return {0.0: lightswitch_table(existing_bpm(self.settings), self.factors)}


# Offices with one experiment share its networks, each of which is slow at its first prediction.
_network_of = lru_cache(maxsize=32)(Network.from_bytes)


@lru_cache(maxsize=128)
def _stored_network(warehouse: Warehouse, model: ModelKey) -> Network:
    (row,) = warehouse.rows("training.network", **model._asdict())
    return _network_of(bytes(row.network))


class StoredModels:
    """What is stored under an id never changes, so each is loaded once."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._lamp_models: dict[ModelKey, LampModel] = {}
        self._calibrated: dict[ModelKey, HeldOut] = {}

    def training(self, training: str) -> StoredTraining:
        (row,) = self._warehouse.rows("training.whole", training=training)
        synthetic = row.synthetic_ive and SyntheticIve.from_bytes(bytes(row.synthetic_ive))
        settings = MethodSettings.model_validate(row.settings)
        return StoredTraining(training, settings, row.digests, synthetic)

    def updated_bpms(self, training: str) -> list[ModelKey]:
        rows = self._warehouse.rows("training.ratios", training=training)
        return [ModelKey(training, row.alpha) for row in rows]

    def latest_calibrated(self, office: str, training: str) -> ModelKey | None:
        row = self._warehouse.row("calibration.latest", office=office, training=training)
        return ModelKey(row.training, row.alpha, row.calibration) if row else None

    def networks(self, training: str) -> dict[float, Network]:
        return {model.alpha: self.network(model) for model in self.updated_bpms(training)}

    def network(self, model: ModelKey) -> Network:
        return _stored_network(self._warehouse, model)

    def calibrated(self, model: ModelKey) -> HeldOut:
        if model not in self._calibrated:
            (row,) = self._warehouse.rows("calibration.whole", calibration=model.calibration)
            self._calibrated[model] = HeldOut.from_bytes(bytes(row.model), bytes(row.stand_ins))
        return self._calibrated[model]

    def unaided(self, model: ModelKey) -> HeldOut | None:
        """A calibrated BPM's twin, fitted to the same days from the existing BPM alone."""
        row = self._warehouse.row("calibration.unaided", calibration=model.calibration)
        return HeldOut.from_bytes(*map(bytes, row)) if row else None

    def fitted_to(self, model: ModelKey) -> tuple[dict[str, str], float | None]:
        """A calibrated BPM's days, each with its fingerprint, and its timer."""
        (row,) = self._warehouse.rows("calibration.fitted_to", calibration=model.calibration)
        return row.days, row.off_after_min

    def predictor(self, model: ModelKey) -> Network | LampModel:
        """What is registered as this model."""
        return self.calibrated(model).model if model.calibration else self.network(model)

    def lamp_model(self, model: ModelKey) -> LampModel:
        """The same, with what happens between events, and with its uncertainty."""
        if model.calibration:
            return self.calibrated(model).model
        if model not in self._lamp_models:
            synthetic = self.training(model.training).synthetic
            assert synthetic is not None
            self._lamp_models[model] = as_lamp_model(self.network(model), model.alpha, synthetic)
        return self._lamp_models[model]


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
