"""Who may sit in a zone. These hold nothing of the lab, so any process can simulate them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.experiment.own_factors import level_positions
from bpm_tasks.method.factors import Factors
from bpm_tasks.method.lamp import tabulated
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.table import expit, logit
from bpm_tasks.models.keys import ModelKey

# The ratios at which every study is run again, to show how much hangs on α.
SWEPT_ALPHAS = (0.0, 0.25, 0.5, 0.75, 1.0)

Levels = tuple[tuple[str, str], ...]  # Each factor's name, and its level.
AlphaSource = Literal["office", "user", "holder", "other offices", "drawn"]


@dataclass(frozen=True, eq=False)
class Person:
    """`models[alpha]` is their lamp's model, with what the evidence leaves open of it."""

    source: Source
    models: Mapping[float, LampModel]
    is_participant: bool

    def log_odds(self, alpha: float, factors: Levels) -> Floats:
        if not self.is_participant:
            return log_odds_of(self.models[alpha], factors)
        own = expit(tabulated.with_own_stays(log_odds_of(self.models[1], factors)))
        return logit(alpha * own + (1 - alpha) * expit(log_odds_of(self.models[0], factors)))


@lru_cache(maxsize=256)
def log_odds_of(model: LampModel, factors: Levels) -> Floats:
    return tabulated.tabulate(model, level_positions(model.factors, dict(factors)))


@dataclass(frozen=True, eq=False)
class Source:
    """One office of a study, and how its people are modelled."""

    office: str
    training: str | None
    alpha_from: AlphaSource
    alphas: tuple[float, ...]  # Each year takes one of them.
    can_sweep: bool
    factors: Factors
    observed_lux: Floats  # The daylight of the decisions behind its models.
    decisions: dict[str, int]  # How many of them the office and the experiment gave.
    timer_min: float | None  # That of its own room.
    # Where the office itself chose the model: that one, and the one that says how sure it is.
    holder: ModelKey | None
    holders_model: LampModel | None
    doubt: LampModel | None
    replay: dict[str, Any] | None  # How its registered model fared on the office's own days.
    people: list[Person] = field(default_factory=list)
