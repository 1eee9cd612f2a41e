"""Each participant of an experiment as a person with curves of their own."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.curves import shrunk_table
from bpm_tasks.method.experiment.effects import Effect
from bpm_tasks.method.experiment.reader import Experiment
from bpm_tasks.method.experiment.synthesis import own_effects, pooled_decisions
from bpm_tasks.method.experiment.tested import Tested
from bpm_tasks.method.lightswitch import ExistingBpm, lightswitch_table
from bpm_tasks.method.table import ChanceTable


@dataclass(frozen=True, eq=False)
class Participant:
    tested: Tested
    others: Tested | None  # All the other participants together.
    existing: ChanceTable
    effects: list[Effect]  # Of the user's own factors, as all the answers together show them.

    @cached_property
    def table(self) -> ChanceTable:
        """Their own answers, shrunk towards the others', which are shrunk to the existing BPM."""
        if self.others is None:
            return shrunk_table(self.tested, self.existing, self.effects)
        prior = shrunk_table(self.others, self.existing, self.effects)
        return shrunk_table(self.tested, prior, self.effects)

    def mixed(self, alpha: float) -> ChanceTable:
        """What an updated BPM of this person alone would learn."""
        return self.table.mixed_into(self.existing, alpha)


def participants(experiment: Experiment, switch_on: ExistingBpm) -> list[Participant]:
    factors, decisions = experiment.factors, pooled_decisions(experiment)
    existing = lightswitch_table(switch_on, factors)

    def counted(rows: pd.DataFrame) -> "pd.DataFrame":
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

    everyone, effects = counted(decisions), own_effects(experiment)
    return [
        Participant(own, tested(everyone.sub(counts, fill_value=0)), existing, effects)
        for _, rows in decisions.groupby("participant", sort=False)
        if (own := tested(counts := counted(rows)))
    ]
