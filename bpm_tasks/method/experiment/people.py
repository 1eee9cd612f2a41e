"""Each participant of an experiment as a person with curves of their own."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.curves import shrunk_table
from bpm_tasks.method.experiment.effects import Effect
from bpm_tasks.method.experiment.reader import Experiment
from bpm_tasks.method.experiment.synthesis import own_effects, pooled_decisions
from bpm_tasks.method.experiment.tested import Tested
from bpm_tasks.method.factors import ENTRY, LIGHT_BEFORE, OCCUPIED, WORK_AREA
from bpm_tasks.method.lightswitch import HUNTS_SLOPE, ExistingBpm, lightswitch_table
from bpm_tasks.method.logistic import Trials, fit_logistic
from bpm_tasks.method.table import LEAST_CHANCE, ChanceTable, expit, logit

# Prior deviations, in log odds. The answers choose how far people differ.
_LEVEL, _SLOPE, _BETWEEN_PEOPLE = 4.0, 3.0, (0.5, 1.5, 4.0, 8.0)


@dataclass(frozen=True, eq=False)
class Participant:
    tested: Tested
    others: Tested | None  # All the other participants together.
    existing: ChanceTable
    effects: list[Effect]  # Of the user's own factors, as all the answers together show them.

    line: tuple[float, float] | None  # Log odds of switching on: at 0 lux, and their slope.

    @cached_property
    def table(self) -> ChanceTable:
        """Their own answers, shrunk towards the others', which are shrunk to the existing BPM."""
        if self.others is None:
            return shrunk_table(self.tested, self.existing, self.effects)
        prior = shrunk_table(self.others, self.existing, self.effects)
        return shrunk_table(self.tested, self._with_own_line(prior), self.effects)

    def _with_own_line(self, others: ChanceTable) -> ChanceTable:
        """People with different thresholds have a far flatter curve together than each has alone.

        So of the others' curve for switching on, only the effects of the conditions are kept.
        """
        if self.line is None:
            return others
        chances = others.chances.copy()
        switching_on = np.moveaxis(chances, others.factors.axis(LIGHT_BEFORE), 1)[ENTRY, 0]
        log_odds = logit(switching_on, LEAST_CHANCE)
        effects = log_odds - log_odds.reshape(-1, log_odds.shape[-1]).mean(axis=0)
        switching_on[:] = expit(self.line[0] + self.line[1] * np.log1p(others.levels_lux) + effects)
        return replace(others, chances=chances)

    def mixed(self, alpha: float) -> ChanceTable:
        """What an updated BPM of this person alone would learn."""
        return self.table.mixed_into(self.existing, alpha)


def participants(experiment: Experiment, switch_on: ExistingBpm) -> list[Participant]:
    factors, decisions = experiment.factors, pooled_decisions(experiment)
    existing = lightswitch_table(switch_on, factors)

    def counted(rows: pd.DataFrame) -> pd.DataFrame:
        return (
            rows["light_on"]
            .astype(float)
            .groupby([rows[c] for c in factors.columns])
            .agg(["sum", "size"])
        )

    def tested(counts: pd.DataFrame) -> Tested | None:
        counts = counts[counts["size"] > 0]
        contexts = Contexts.from_frame(counts.index.to_frame(index=False), factors)
        lit, trials = counts.to_numpy(float).T
        return Tested(contexts, lit / trials, trials) if len(counts) else None

    lines = _switch_on_lines(decisions)
    everyone, effects = counted(decisions), own_effects(experiment)
    return [
        Participant(
            own, tested(everyone.sub(counts, fill_value=0)), existing, effects, lines.get(name)
        )
        for name, rows in decisions.groupby("participant", sort=False)
        if (own := tested(counts := counted(rows)))
    ]


def _switch_on_lines(decisions: pd.DataFrame) -> dict[object, tuple[float, float]]:
    """Against ln(1 + lux), with one slope for everyone and a partly pooled level for each."""
    unlit = decisions[decisions[OCCUPIED.column] & ~decisions[LIGHT_BEFORE.column]]
    by_level = unlit.astype({"light_on": float}).groupby(["participant", WORK_AREA.column])
    counts = by_level["light_on"].agg(["sum", "size"]).reset_index()
    if counts.empty:
        return {}
    person, names = pd.factorize(counts["participant"])
    daylight = np.log1p(counts[WORK_AREA.column].to_numpy(float))
    middle, ones = daylight.mean(), np.ones(len(counts))
    terms = np.column_stack([ones, daylight - middle, np.eye(len(names))[person]])
    trials = Trials(terms, 0 * ones, *counts[["sum", "size"]].to_numpy(float).T)
    means = np.append([0, HUNTS_SLOPE], np.zeros(len(names)))
    fits = (
        fit_logistic(trials, means, np.append([_LEVEL, _SLOPE], np.full(len(names), deviation)))
        for deviation in _BETWEEN_PEOPLE
    )
    level, slope, *own = max(fits, key=lambda fit: fit.log_evidence).coefficients
    return {
        name: (level + each - slope * middle, slope) for name, each in zip(names, own, strict=True)
    }
