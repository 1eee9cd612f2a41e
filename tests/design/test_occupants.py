from bpm_tasks.demo.person import Person
from tests.design.occupants import add_person, judge, unseen_year


def test_an_unseen_year_is_predicted_better_than_by_lightswitch_and_lies_in_the_band(lab):
    """One person, so the bounds are loose. `make bench ARGS=accuracy` has thirty."""
    lab.append("[method]\nratios = [0, 0.5, 1]\n")
    add_person(lab, "room", Person(), days=35)
    lab.run()
    found = judge(lab, "room", unseen_year(Person()), years=60)
    assert found["brier"] - found["true"] < 0.25 * (found["lightswitch"] - found["true"])
    assert abs(found["error"]) < min(0.2, abs(found["existing_error"]))
    assert found["holds"]
