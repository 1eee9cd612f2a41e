import pytest

from tests.design.occupants import OCCUPANTS, errors


@pytest.mark.parametrize("habits", OCCUPANTS)
def test_unseen_lit_hours_are_near_the_truth_and_nearer_than_the_existing_bpm(lab, habits):
    # Five logged weeks leave more sampling error than this: see docs/simulation.md.
    for augmented, existing in errors(lab.root, habits, logged_days=180, seed=0).values():
        assert abs(augmented) < 0.10
        assert abs(augmented) < abs(existing)
