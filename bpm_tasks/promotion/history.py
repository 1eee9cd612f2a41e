"""The record of decisions about an office's alias."""

from dataclasses import asdict, dataclass

from bpm_tasks.training.stored import ModelKey
from bpm_tasks.warehouse.database import Transaction, Warehouse


@dataclass(frozen=True)
class Decision:
    """What was decided, and who holds the alias afterwards."""

    action: str
    reason: str
    training: str | None = None
    alpha: float | None = None
    version: int | None = None
    brier: float | None = None
    pinned: bool = False

    @property
    def holder(self) -> ModelKey | None:
        if self.training is None or self.alpha is None:
            return None
        return ModelKey(self.training, self.alpha)


def latest_decision(warehouse: Warehouse, office: str) -> Decision:
    row = warehouse.row("promotion.latest", office=office)
    return Decision(*row) if row else Decision("waited", "Nothing has been scored yet.")


def record(transaction: Transaction, office: str, decision: Decision) -> None:
    transaction.run("promotion.add", office=office, **asdict(decision))
