"""One office in one run: what its stages share, so that nothing is fetched twice."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions, Window

if TYPE_CHECKING:
    from bpm_tasks.models.evidence import EvidenceReader
    from bpm_tasks.models.registry.versions import OfficeRegistry
    from bpm_tasks.models.scoring import Scoring
    from bpm_tasks.models.stored import StoredModels


@dataclass(frozen=True)
class OfficeRun:
    """Its parts are imported at first use, because the DAG files import this one."""

    lab: Lab
    office: str
    options: RunOptions = DEFAULT_OPTIONS
    _scorings: dict[str, Scoring] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.lab.folder.office(self.office)  # Refuses a name that lab.toml lacks.

    @cached_property
    def state(self) -> OfficeState:
        return OfficeState(self.lab.warehouse, self.office)

    @cached_property
    def models(self) -> StoredModels:
        from bpm_tasks.models.stored import StoredModels

        return StoredModels(self.lab.warehouse)

    @cached_property
    def registry(self) -> OfficeRegistry:
        from bpm_tasks.models.registry.versions import OfficeRegistry

        return OfficeRegistry(self)

    @cached_property
    def evidence(self) -> EvidenceReader:
        from bpm_tasks.models.evidence import EvidenceReader

        return EvidenceReader(self.lab, self.office)

    def scoring(self, training: str, window: Window | None = None) -> Scoring:
        from bpm_tasks.models.scoring import Scoring

        calibrated = self.models.latest_calibrated(self.office, training)
        scoring = Scoring(self, training, calibrated, self.evidence(window))
        return self._scorings.setdefault(scoring.id, scoring)

    def current_training(self) -> str:
        """The training whose models the office was last given."""
        if (training := self.state.training) is None:
            raise UserError(f"{self.office} has no models yet: run `bpm run`.")
        return training
