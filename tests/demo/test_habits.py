from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest

from bpm_tasks.demo.experiment import simulate_experiment
from bpm_tasks.demo.habits import (
    Situation,
    always_switches_on,
    follows_experiment,
    follows_hunt,
    paper_experiment,
    prefers_daylight,
)

ENTRY = Situation(datetime(2016, 9, 23, tzinfo=UTC), "return", True, "none", "dark", 200, False)
SHORT_LEAVE = replace(ENTRY, kind="leave", occupied=False, leave="short")


@pytest.mark.parametrize("situation", [ENTRY, replace(SHORT_LEAVE, lamp_was_on=True)])
def test_hunts_chance_holds_at_every_event(situation):
    assert follows_hunt(situation) == pytest.approx(0.1110, abs=1e-4)


@pytest.mark.parametrize(
    ("lux", "chance"), [(1, 2 / 3), (200, 2 / 3), (350, 1 / 3), (500, 0), (5000, 2 / 3)]
)
def test_the_experiments_frequencies_run_between_levels_and_hold_beyond(lux, chance):
    assert follows_experiment(replace(SHORT_LEAVE, daylight_lux=lux)) == pytest.approx(chance)


def test_initial_rows_do_not_count_as_departures():
    assert follows_experiment(replace(SHORT_LEAVE, kind="departure", leave="none")) == 0


@pytest.mark.parametrize("habits", [always_switches_on, prefers_daylight])
def test_believable_occupants_never_switch_on_to_leave_or_off_on_entering(habits):
    answers = simulate_experiment(habits, participants=5)
    change = answers["light_on"].diff()
    assert set(change[answers["event"].isin(["leave", "departure"])]) == {0, -1}
    assert set(change[answers["event"].isin(["arrival", "return"])]) == {0, 1}


def test_a_simulated_experiment_keeps_the_papers_design():
    paper = paper_experiment()
    answers = simulate_experiment(lambda situation: situation.daylight_lux < 300, participants=2)

    assert answers["participant"].unique().tolist() == ["P1", "P2"]
    dark = (paper["work_area"] == "dark").astype(int)
    expected = paper.assign(light_on=paper["light_on"].where(paper["event"] == "initial", dark))
    pd.testing.assert_frame_equal(answers[: len(paper)], expected)


def test_the_seed_fixes_the_answers():
    first, again, other = (simulate_experiment(prefers_daylight, seed=seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
