import pytest

from tests.annual.occupants import OCCUPANTS, errors


@pytest.mark.parametrize("habits", OCCUPANTS)
def test_unseen_lit_hours_are_near_the_truth_and_nearer_than_the_existing_bpm(lab, habits):
    # One participant's 36 sequences leave more sampling error than this: see docs/simulation.md.
    augmented, existing = errors(lab.root, habits, participants=10, seed=0)
    assert abs(augmented) < 0.10
    assert abs(augmented) < abs(existing)
