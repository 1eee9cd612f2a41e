"""The synthetic IVE dataset: many rows from a small experiment."""

import hashlib
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.experiment.effects import Answers, Effect, answers_by_way
from bpm_tasks.method.experiment.levels import pool_levels
from bpm_tasks.method.experiment.paper_chances import counted_table
from bpm_tasks.method.experiment.tested import Tested
from bpm_tasks.method.factors import LIGHT_BEFORE, Factors
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.predictor import file_header, stored_factors
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.table import ChanceTable

if TYPE_CHECKING:
    from bpm_tasks.method.experiment.reader import Experiment

# Every existing BPM has reached zero by this illuminance.
_FLAT_ABOVE_LUX = 10_000.0
_TESTED_ARRAYS = [f"tested_{x}" for x in ("situation", "conditions", "lux", "chances", "trials")]


@dataclass(frozen=True, eq=False)
class SyntheticIve:
    """The contexts of the synthetic rows, and the IVE's chance that labels them."""

    contexts: Contexts
    table: ChanceTable
    sampled: int  # The first rows come from the HMM, and the rest are spread.
    tested: Tested | None = None  # None with the paper's rows, and in format 1.

    @property
    def factors(self) -> Factors:
        return self.contexts.factors

    @property
    def sampled_part(self) -> SyntheticIve:
        """The rows in the contexts that the experiment tested."""
        return SyntheticIve(self.contexts.rows(slice(self.sampled)), self.table, self.sampled)

    @property
    def rows(self) -> pd.DataFrame:
        """The dataset: each context with its `p_light_on`."""
        return self.contexts.to_frame().assign(p_light_on=self.table.at(self.contexts))

    @property
    def digest(self) -> str:
        """SHA-256 of the content."""
        return digest_of(*self.contexts.arrays, self.table.levels_lux, self.table.chances)

    def chance(self, contexts: pd.DataFrame) -> Floats:
        """The IVE's chance that the light is on, in any context."""
        return self.table.at(Contexts.from_frame(contexts, self.factors))

    def to_bytes(self) -> bytes:
        """The dataset as an npz archive."""
        buffer = io.BytesIO()
        arrays = vars(self.contexts) | vars(self.table) | file_header(self.factors)
        if self.tested:
            parts = (*self.tested.contexts.arrays, self.tested.chances, self.tested.trials)
            arrays |= dict(zip(_TESTED_ARRAYS, parts, strict=True))
        np.savez_compressed(buffer, allow_pickle=False, sampled=self.sampled, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            factors = stored_factors(saved)
            conditions = saved["conditions"] if "format" in saved else saved["outdoor"][None]
            contexts = Contexts(factors, saved["situation"], conditions, saved["lux"])
            table = ChanceTable(factors, saved["levels_lux"], saved["chances"])
            tested = None
            if _TESTED_ARRAYS[0] in saved:
                *arrays, chances, trials = (saved[name] for name in _TESTED_ARRAYS)
                tested = Tested(Contexts(factors, *arrays), chances, trials)
            return cls(contexts, table, int(saved["sampled"]), tested)


def synthesize(experiment: Experiment, settings: MethodSettings) -> SyntheticIve:
    """Fit an HMM to each participant, sample rows from each alike, and spread further rows.

    A context's chance is the mean over the participants who met it, however often they did.
    """
    # hmmlearn brings scikit-learn, which those who only read a dataset need not wait for.
    from bpm_tasks.method.experiment.curves import shrunk_table
    from bpm_tasks.method.experiment.hmm import ParticipantHmm, paper_sample

    factors, rng = experiment.factors, np.random.default_rng(settings.seed)
    participants = [own for _, own in pooled_rows(experiment).groupby("participant", sort=False)]
    each = -(-settings.sampled_rows // len(participants))
    if settings.follows_paper:
        iterations = settings.baum_welch_iterations
        samples = [paper_sample(own, factors, each, iterations, rng) for own in participants]
        chances = [sample.groupby(factors.columns)["light_on"].mean() for sample in samples]
    else:
        hmms = [ParticipantHmm(own, factors) for own in participants]
        samples, chances = [hmm.sample(each, rng) for hmm in hmms], [hmm.chances() for hmm in hmms]

    mean = pd.concat(chances).groupby(factors.columns).mean()
    if settings.follows_paper:
        contexts = Contexts.from_frame(mean.index.to_frame(index=False), factors)
        sampled = Contexts.from_frame(pd.concat(samples), factors)
        return SyntheticIve(
            sampled, counted_table(contexts, mean.to_numpy(float)), len(sampled.lux)
        )

    decisions = pooled_decisions(experiment)
    factors = Contexts.from_frame(decisions, factors).factors_with_shares_of(LIGHT_BEFORE)
    tested = Tested(
        Contexts.from_frame(mean.index.to_frame(index=False), factors),
        mean.to_numpy(float),
        np.asarray(decisions.groupby(factors.columns).size(), float),
    )
    table = shrunk_table(
        tested, lightswitch_table(existing_bpm(settings), factors), own_effects(experiment)
    )
    sampled = Contexts.from_frame(pd.concat(samples), factors)
    spread = _spread_contexts(factors, settings.spread_rows, tested.levels_lux, rng)
    return SyntheticIve(sampled.followed_by(spread), table, len(sampled.lux), tested)


def own_factor_answers(experiment: Experiment) -> list[Answers]:
    """The answers from which the effects of the user's own factors are judged, if it has any."""
    if not experiment.factors.own:
        return []
    decisions = pooled_decisions(experiment)
    exact_lux = experiment.rows.loc[decisions.index, "work_area_lux"].to_numpy(float)
    contexts = Contexts.from_frame(decisions, experiment.factors)
    return list(answers_by_way(contexts, decisions, exact_lux))


def own_effects(experiment: Experiment) -> list[Effect]:
    """Those of the user's own factors that the answers have shown."""
    answers = own_factor_answers(experiment)
    return [(factor, each.way) for each in answers for factor in each.factors_with_effect]


def pooled_decisions(experiment: Experiment) -> pd.DataFrame:
    """The experimenter sets the initial state, so it is no decision of the participant's."""
    return pooled_rows(experiment).query("event != 'initial'")


def pooled_rows(experiment: Experiment) -> pd.DataFrame:
    """The experiment's rows, with the illuminance of each decision replaced by its level's."""
    rows = experiment.rows.copy()
    decided = rows["event"] != "initial"
    rows.loc[decided, "work_area_lux"] = pool_levels(rows["work_area_lux"][decided].to_numpy())
    return rows


def digest_of(*arrays: np.typing.ArrayLike) -> str:
    """SHA-256 of the arrays' values, whatever their types."""
    values = np.concatenate([np.ravel(array) for array in arrays]).astype("<f4")
    return hashlib.sha256(values.tobytes()).hexdigest()


def _spread_contexts(
    factors: Factors, count: int, levels_lux: Floats, rng: np.random.Generator
) -> Contexts:
    """Monte Carlo contexts, with every factor drawn apart from the others.

    Given the tested illuminances alone, a network memorises them. So lux is log-uniform: from
    darkness to full daylight in two rows of three, and around the tested levels in the third.
    """
    near = rng.random(count) < 1 / 3
    low = np.where(near, levels_lux[0] / 1.5, 0)
    high = np.where(near, levels_lux[-1] * 1.5, max(_FLAT_ABOVE_LUX, levels_lux[-1] * 1.5))
    lux = np.expm1(rng.uniform(np.log1p(low), np.log1p(high))).round(3)
    return Contexts.at_random(factors, lux, rng)
