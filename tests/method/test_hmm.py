import numpy as np
import pytest

from bpm_tasks.method.hmm import CONTEXT, ParticipantHmm, paper_probabilities
from tests.method.participants import LUX, frequencies, paper

TABLE_6 = [
    [0.06, 0.06, 0.06, 0.04, 0, 0.04, 0, 0, 0, 0.25, 0.25, 0.24],
    [0.29, 0.29, 0.07, 0.03, 0.07, 0.03, 0.07, 0.07, 0.07, 0, 0, 0.01],
]
ON_OFF = [True, False]


def test_the_papers_tables():
    initial, transition, observation = paper_probabilities(paper().rows)
    assert initial.tolist() == pytest.approx([0.5, 0.5])
    table_5 = transition.reindex(index=ON_OFF, columns=ON_OFF).round(2)
    assert table_5.to_numpy().tolist() == [[0.35, 0.65], [0.96, 0.04]]
    situations = [(False, "none"), (False, "short"), (False, "long"), (True, "none")]
    columns = [(*situation, *light) for situation in situations for light in LUX.items()]
    table_6 = observation.reindex(index=ON_OFF, columns=columns)
    np.testing.assert_allclose(table_6, TABLE_6, atol=0.01)


def test_sampled_decisions_keep_the_experiments_frequencies_and_order():
    experiment = paper()
    sampled = ParticipantHmm(experiment.rows).sample(60_000, np.random.default_rng(0))
    counted = sampled.groupby(CONTEXT)["light_on"].mean()
    np.testing.assert_allclose(counted, frequencies(experiment)["light_on"], atol=0.03)
    assert sampled["event"].tolist()[:400] == ["arrival", "leave", "return", "departure"] * 100
