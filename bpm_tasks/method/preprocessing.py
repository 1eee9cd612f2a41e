"""The existing BPM dataset, and the paper's four steps of pre-processing."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.predictor import Contexts, Encoding, Floats, raw_features
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.method.synthesis import SyntheticIve, digest_of


@dataclass(frozen=True, eq=False)
class Dataset:
    """Normalised inputs, each with its chance that the light is on."""

    inputs: Floats
    chances: Floats


@dataclass(frozen=True, eq=False)
class Datasets:
    """The four datasets of the paper's Table 7, their encoding, and the two sources' digests."""

    existing_train: Dataset
    existing_test: Dataset
    ive_train: Dataset
    ive_test: Dataset
    encoding: Encoding
    digests: dict[str, str]


def prepare(
    synthetic: SyntheticIve, settings: MethodSettings, rng: np.random.Generator
) -> Datasets:
    """Generate the missing data, normalise, split and add noise.

    The existing BPM's Monte Carlo rows replicate the synthetic rows' contexts, illuminance
    included. Wherever one dataset had more rows than the other, it would outweigh its ratio.
    """
    contexts = synthetic.contexts
    encoding = fit_encoding(contexts)
    inputs = encoding.encode(contexts)
    existing = existing_bpm(settings)(contexts.lux)
    ive = synthetic.table.at(contexts)
    test, train = np.split(rng.permutation(len(inputs)), [round(settings.test_share * len(inputs))])
    return Datasets(
        existing_train=Dataset(inputs[train], existing[train]),
        existing_test=Dataset(inputs[test], existing[test]),
        ive_train=Dataset(inputs[train], add_noise(ive[train], settings, rng)),
        ive_test=Dataset(inputs[test], ive[test]),
        encoding=encoding,
        digests={"existing_bpm": digest_of(*contexts, existing), "synthetic_ive": synthetic.digest},
    )


def fit_encoding(contexts: Contexts) -> Encoding:
    """Normalisation by the mean and standard deviation of the synthetic IVE dataset.

    Unlike the paper we take the logarithm of lux, because daylight spans four decades.
    """
    max_lux = max(float(contexts.lux.max()), 1.0)
    features = raw_features(contexts, max_lux)
    deviation = features.std(axis=0)
    return Encoding(features.mean(axis=0), np.where(deviation > 1e-9, deviation, 1), max_lux)


def add_noise(chances: Floats, settings: MethodSettings, rng: np.random.Generator) -> Floats:
    """Additive white Gaussian noise on a share of the rows.

    The paper's text gives the share alone. That the noise goes on the chance, and its level,
    are our assumptions.
    """
    noisy = chances.copy()
    rows = rng.choice(len(noisy), round(settings.noise_share * len(noisy)), replace=False)
    noisy[rows] += rng.normal(0, settings.noise_sd, len(rows))
    return noisy.clip(0, 1)
