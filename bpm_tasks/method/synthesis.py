"""The synthetic IVE dataset: many rows from a small experiment."""

import hashlib
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from bpm_tasks.method.chance import ChanceTable, pool_levels
from bpm_tasks.method.predictor import OUTDOORS, SITUATIONS, Contexts, Floats
from bpm_tasks.method.settings import MethodSettings

if TYPE_CHECKING:
    from bpm_tasks.experiment.reader import Experiment

# Every existing BPM has reached zero by this illuminance.
_FLAT_ABOVE_LUX = 10_000.0


@dataclass(frozen=True, eq=False)
class SyntheticIve:
    """The contexts of the synthetic rows, and the IVE's chance that labels them."""

    contexts: Contexts
    table: ChanceTable
    sampled: int  # The first rows come from the HMM, and the rest are spread.

    @property
    def sampled_part(self) -> "SyntheticIve":
        """The rows in the contexts that the experiment tested."""
        (situation, outdoor, lux), count = self.contexts, self.sampled
        contexts = Contexts(situation[:count], outdoor[:count], lux[:count])
        return SyntheticIve(contexts, self.table, self.sampled)

    @property
    def rows(self) -> pd.DataFrame:
        """The dataset: each context with its `p_light_on`."""
        return self.contexts.to_frame().assign(p_light_on=self.table.at(self.contexts))

    @property
    def digest(self) -> str:
        """SHA-256 of the content."""
        return digest_of(*self.contexts, self.table.levels_lux, self.table.chances)

    def chance(self, contexts: pd.DataFrame) -> Floats:
        """The IVE's chance that the light is on, in any context."""
        return self.table.at(Contexts.from_frame(contexts))

    def to_bytes(self) -> bytes:
        """The dataset as an npz archive."""
        buffer = io.BytesIO()
        arrays = self.contexts._asdict() | vars(self.table)
        np.savez_compressed(buffer, allow_pickle=False, sampled=self.sampled, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            contexts = Contexts(*(saved[name] for name in Contexts._fields))
            table = ChanceTable(saved["levels_lux"], saved["chances"])
            return cls(contexts, table, int(saved["sampled"]))


def synthesize(experiment: "Experiment", settings: MethodSettings) -> SyntheticIve:
    """Fit an HMM to each participant, sample rows from each alike, and spread further rows.

    A context's chance is the mean over the participants who met it, however often they did.
    """
    # hmmlearn brings scikit-learn, which those who only read a dataset need not wait for.
    from bpm_tasks.method.hmm import CONTEXT, ParticipantHmm, paper_sample

    rng = np.random.default_rng(settings.seed)
    participants = [own for _, own in pooled_rows(experiment).groupby("participant", sort=False)]
    each = -(-settings.sampled_rows // len(participants))
    if settings.rows == "paper":
        iterations = settings.baum_welch_iterations
        samples = [paper_sample(own, each, iterations, rng) for own in participants]
        chances = [sample.groupby(CONTEXT)["light_on"].mean() for sample in samples]
    else:
        hmms = [ParticipantHmm(own) for own in participants]
        samples, chances = [hmm.sample(each, rng) for hmm in hmms], [hmm.chances() for hmm in hmms]

    tested = pd.concat(chances).groupby(CONTEXT).mean()
    table = ChanceTable.from_tested(
        Contexts.from_frame(tested.index.to_frame(index=False)), np.asarray(tested, np.float64)
    )
    sampled = Contexts.from_frame(pd.concat(samples))
    count = settings.spread_rows if settings.rows == "covering" else 0
    spread = _spread_contexts(count, table.levels_lux, rng)
    contexts = Contexts(*(np.concatenate(pair) for pair in zip(sampled, spread, strict=True)))
    return SyntheticIve(contexts, table, len(sampled.lux))


def pooled_rows(experiment: "Experiment") -> pd.DataFrame:
    """The experiment's rows, with the illuminance of each decision replaced by its level's."""
    rows = experiment.rows.copy()
    decided = rows["event"] != "initial"
    rows.loc[decided, "work_area_lux"] = pool_levels(rows["work_area_lux"][decided].to_numpy())
    return rows


def random_contexts(lux: Floats, rng: np.random.Generator) -> Contexts:
    """These illuminances, with the other factors drawn at random."""
    situations, outdoors = (rng.integers(len(of), size=len(lux)) for of in (SITUATIONS, OUTDOORS))
    return Contexts(situations, outdoors, lux)


def digest_of(*arrays: np.typing.ArrayLike) -> str:
    """SHA-256 of the arrays' values, whatever their types."""
    values = np.concatenate([np.ravel(array) for array in arrays]).astype("<f4")
    return hashlib.sha256(values.tobytes()).hexdigest()


def _spread_contexts(count: int, levels_lux: Floats, rng: np.random.Generator) -> Contexts:
    """Monte Carlo contexts, with every factor drawn apart from the others.

    Given the tested illuminances alone, a network memorises them. So lux is log-uniform: from
    darkness to full daylight in two rows of three, and around the tested levels in the third.
    """
    near = rng.random(count) < 1 / 3
    low = np.where(near, levels_lux[0] / 1.5, 0)
    high = np.where(near, levels_lux[-1] * 1.5, max(_FLAT_ABOVE_LUX, levels_lux[-1] * 1.5))
    return random_contexts(np.expm1(rng.uniform(np.log1p(low), np.log1p(high))).round(3), rng)
