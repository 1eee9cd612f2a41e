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
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        with np.load(io.BytesIO(data), allow_pickle=False) as saved:
            contexts = Contexts(*(saved[name] for name in Contexts._fields))
            return cls(contexts, ChanceTable(saved["levels_lux"], saved["chances"]))


def synthesize(experiment: "Experiment", settings: MethodSettings) -> SyntheticIve:
    """Fit an HMM to each participant, sample rows from each alike, and spread further rows.

    A context's chance is the mean over the participants who met it, however often they did.
    """
    # hmmlearn brings scikit-learn, which those who only read a dataset need not wait for.
    from bpm_tasks.method.hmm import CONTEXT, ParticipantHmm

    rng = np.random.default_rng(settings.seed)
    rows = experiment.rows.copy()
    decided = rows["event"] != "initial"
    rows.loc[decided, "work_area_lux"] = pool_levels(rows["work_area_lux"][decided].to_numpy())
    hmms = [ParticipantHmm(own) for _, own in rows.groupby("participant", sort=False)]

    tested = pd.concat([hmm.chances() for hmm in hmms]).groupby(CONTEXT).mean()
    table = ChanceTable.from_tested(
        Contexts.from_frame(tested.index.to_frame(index=False)), tested.to_numpy()
    )
    each = -(-settings.sampled_rows // len(hmms))
    sampled = Contexts.from_frame(pd.concat([hmm.sample(each, rng) for hmm in hmms]))
    spread = _spread_contexts(settings.spread_rows, table.levels_lux, rng)
    contexts = Contexts(*(np.concatenate(pair) for pair in zip(sampled, spread, strict=True)))
    return SyntheticIve(contexts, table)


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
    return Contexts(
        rng.integers(len(SITUATIONS), size=count),
        rng.integers(len(OUTDOORS), size=count),
        np.expm1(rng.uniform(np.log1p(low), np.log1p(high))).round(3),
    )
