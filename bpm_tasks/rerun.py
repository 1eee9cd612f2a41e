"""How a run can be asked to differ from the everyday one."""

from dataclasses import dataclass
from datetime import date

from bpm_tasks.errors import UserError


@dataclass(frozen=True)
class Rerun:
    offices: tuple[str, ...] = ()
    since: date | None = None  # The first day and the last day of the events to score.
    until: date | None = None
    ratios: tuple[float, ...] = ()
    retrain: str | None = None  # Names a forced training, so that repeating it trains only once.
    dry_run: bool = False
    move_alias: bool = False  # Whether a window of days may decide the alias.

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise UserError(f"The window begins on {self.since}, after its end on {self.until}.")
        if not all(0 <= ratio <= 1 for ratio in self.ratios):
            raise UserError("A ratio must be from 0 to 1.")

    @property
    def has_window(self) -> bool:
        return bool(self.since or self.until)

    @property
    def is_everyday(self) -> bool:
        """Whether it does for its offices all that the everyday run would."""
        return not (self.has_window or self.ratios or self.dry_run)


EVERYDAY = Rerun()
