"""One office in one run: what its stages share, so that nothing is fetched twice."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions

if TYPE_CHECKING:
    from bpm_tasks.models.registry.versions import OfficeRegistry
    from bpm_tasks.models.scoring import Scorer


@dataclass(frozen=True)
class OfficeRun:
    """Its parts are imported at first use, because the DAG files import this one."""

    lab: Lab
    office: str
    options: RunOptions = DEFAULT_OPTIONS

    def __post_init__(self) -> None:
        self.lab.folder.office(self.office)  # Refuses a name that lab.toml lacks.

    @cached_property
    def state(self) -> OfficeState:
        return OfficeState(self.lab.warehouse, self.office)

    @cached_property
    def registry(self) -> "OfficeRegistry":
        from bpm_tasks.models.registry.versions import OfficeRegistry

        return OfficeRegistry(self.lab, self.office)

    @cached_property
    def scorer(self) -> "Scorer":
        from bpm_tasks.models.scoring import Scorer

        return Scorer(self.lab, self.office)
