"""The existing BPM dataset, and the paper's four steps of pre-processing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.experiment.synthesis import SyntheticIve, digest_of
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.method.predictor import Encoding, LuxScale, raw_features
from bpm_tasks.method.settings import MethodSettings

_FULL_SUN_LUX = 100_000.0


@dataclass(frozen=True, eq=False)
class Dataset:
    """Normalised inputs, each with its chance that the light is on."""

    inputs: Floats
    chances: Floats

    def rows(self, which: Any) -> Dataset:
        return Dataset(self.inputs[which], self.chances[which])

    def tensors(self, which: Any) -> tuple[Any, Any]:
        """Some rows, in TensorFlow's precision."""
        return self.inputs[which].astype(np.float32), self.chances[which].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Datasets:
    """The four datasets of the paper's Table 7, their encoding, and the two sources' digests."""

    existing_train: Dataset
    existing_test: Dataset
    ive_train: Dataset
    ive_test: Dataset
    encoding: Encoding
    digests: dict[str, str]

    def training_on(self, count: int) -> Datasets:
        """The same, with only the first `count` rows of each training dataset."""
        existing, ive = (rows.rows(slice(count)) for rows in (self.existing_train, self.ive_train))
        return replace(self, existing_train=existing, ive_train=ive)


def prepare(
    synthetic: SyntheticIve, settings: MethodSettings, rng: np.random.Generator
) -> Datasets:
    """Generate the missing data, normalise, split and add noise."""
    encoding = fit_encoding(synthetic.contexts, settings)
    contexts = existing_contexts(synthetic, settings, rng)
    existing = Dataset(encoding.encode(contexts), existing_chances(contexts, settings))
    ive = Dataset(encoding.encode(synthetic.contexts), synthetic.table.at(synthetic.contexts))
    # One seed for both splits: where the datasets share their contexts, so do their parts.
    split_seed = rng.integers(2**32)

    def split(dataset: Dataset) -> list[Dataset]:
        order = np.random.default_rng(split_seed).permutation(len(dataset.chances))
        parts = np.split(order, [round(settings.test_share * len(order))])
        return [dataset.rows(part) for part in parts]

    (existing_test, existing_train), (ive_test, ive_train) = split(existing), split(ive)
    return Datasets(
        existing_train=existing_train,
        existing_test=existing_test,
        ive_train=Dataset(ive_train.inputs, add_noise(ive_train.chances, settings, rng)),
        ive_test=ive_test,
        encoding=encoding,
        digests={
            "existing_bpm": digest_of(*contexts.arrays, existing.chances),
            "synthetic_ive": synthetic.digest,
        },
    )


def existing_contexts(
    synthetic: SyntheticIve, settings: MethodSettings, rng: np.random.Generator
) -> Contexts:
    """The contexts of the existing BPM's Monte Carlo rows.

    The paper draws lux uniformly, and the factors that the BPM lacks at random. By default we
    replicate the synthetic rows' contexts instead: wherever one dataset had more rows than the
    other, it would outweigh its ratio.
    """
    if settings.rows == "covering":
        return synthetic.contexts
    lux = rng.uniform(*settings.existing_lux, settings.existing_rows)
    return Contexts.at_random(synthetic.factors, lux, rng)


def existing_chances(contexts: Contexts, settings: MethodSettings) -> Floats:
    """The paper applies the curve at every event. By default it is only for switching on."""
    curve = existing_bpm(settings)
    if not contexts.factors.sees_lamp:
        return curve(contexts.lux)
    return lightswitch_table(curve, contexts.factors).at(contexts)


def fit_encoding(contexts: Contexts, settings: MethodSettings) -> Encoding:
    """Normalisation by the mean and standard deviation of the synthetic IVE dataset.

    Covering rows take the logarithm of lux first, because daylight spans four decades.
    """
    if settings.rows == "covering":
        scale = LuxScale(max(float(contexts.lux.max()), 1.0), logarithmic=True)
    else:
        scale = LuxScale(_FULL_SUN_LUX, logarithmic=False)
    features = raw_features(contexts, scale)
    deviation = features.std(axis=0)
    deviation = np.where(deviation > 1e-9, deviation, 1)
    return Encoding(contexts.factors, features.mean(axis=0), deviation, scale)


def add_noise(chances: Floats, settings: MethodSettings, rng: np.random.Generator) -> Floats:
    """Additive white Gaussian noise on a share of the rows.

    The paper's text gives the share alone. That the noise goes on the chance, and its level,
    are our assumptions.
    """
    noisy = chances.copy()
    rows = rng.choice(len(noisy), round(settings.noise_share * len(noisy)), replace=False)
    noisy[rows] += rng.normal(0, settings.noise_sd, len(rows))
    return noisy.clip(0, 1)
