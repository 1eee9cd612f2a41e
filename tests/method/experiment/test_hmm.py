import numpy as np

from bpm_tasks.method.experiment.hmm import ParticipantHmm
from tests.method.participants import CONTEXT, frequencies, paper


def test_sampled_decisions_keep_the_experiments_frequencies_and_order():
    experiment = paper()
    sampled = ParticipantHmm(experiment.rows, experiment.factors).sample(
        60_000, np.random.default_rng(0)
    )
    counted = sampled.groupby(CONTEXT)["light_on"].mean()
    np.testing.assert_allclose(counted, frequencies(experiment)["light_on"], atol=0.03)
    assert sampled["event"].tolist()[:400] == ["arrival", "leave", "return", "departure"] * 100
