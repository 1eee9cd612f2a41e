import io
import itertools

import pandas as pd
import pytest
from typer.testing import CliRunner

from bpm_tasks._util.errors import UserError
from bpm_tasks.cli.experiments import app
from bpm_tasks.method.experiment.design import sted_design
from bpm_tasks.method.experiment.random_design import random_design
from bpm_tasks.method.experiment.reader import read_experiment
from tests.commands import bpm


def test_the_papers_design_is_balanced_and_reads_once_filled_in():
    design = sted_design(participants=2)
    rows = read_experiment(design.replace(",\n", ",1\n").encode()).rows.query("participant == 'P2'")
    assert rows["sequence"].nunique() == 36
    assert rows.query("event == 'initial'")["light_on"].mean() == 0.5
    for _, event in rows.groupby(["event", "leave"]):
        pairs = pd.crosstab(event["outdoor"], event["work_area_lux"]).to_numpy()
        assert len(pairs) == 3
        assert pairs.min() == pairs.max()


def test_the_command_never_overwrites_answers(tmp_path):
    bpm("design", tmp_path / "ive.csv", "--together")
    table = pd.read_csv(tmp_path / "ive.csv")
    assert (table["outdoor"] == table["work_area"]).all()
    assert "exists" in bpm("design", tmp_path / "ive.csv", ok=False).stderr


def test_each_participant_meets_every_pair_of_levels_equally_often_in_an_order_of_their_own():
    factors = {"blinds": ["up", "down"], "task": ["paper", "screen"]}
    filled = random_design(2, factors=factors).replace(",\n", ",1\n")
    rows = read_experiment(filled.encode(), own_names=list(factors)).rows
    for _, event in rows.query("event != 'initial'").groupby(["participant", "event"]):
        for pair in itertools.combinations(["work_area_lux", "outdoor", "leave", *factors], 2):
            assert event.value_counts(list(pair)).nunique() == 1
    arrivals = rows.query("event == 'arrival'")
    assert not arrivals["light_before"].any()
    rounds = arrivals["work_area_lux"].to_numpy().reshape(2, 6, 6)
    assert all(sorted(each) == [50, 100, 200, 400, 800, 1500] for each in rounds.reshape(-1, 6))
    assert (rounds[0] != rounds[1]).any()


def test_the_seed_decides_the_orders_and_more_participants_leave_the_first_ones_alone():
    assert random_design(2, seed=1).startswith(random_design(seed=1))
    assert random_design(seed=1) != random_design(seed=2)


def design(tmp_path, words):
    command = ["design", str(tmp_path / "ive.csv"), *words.split()]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    return (tmp_path / "ive.csv").read_text("utf-8-sig")


def test_the_command_takes_levels(tmp_path):
    table = pd.read_csv(io.StringIO(design(tmp_path, "--lux 30,900 --factor store=levé,baissé")))
    arrivals = table.query("event == 'arrival'").value_counts(["work_area", "store"])
    assert arrivals.to_dict() == dict.fromkeys(itertools.product([30, 900], ["levé", "baissé"]), 9)


def test_the_papers_design_stays_available(tmp_path):
    assert design(tmp_path, "--paper --participants 2") == sted_design(2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--lux 50,1,500", "plain numbers in order"),
        ("--lux 300", "two illuminances or more"),
        ("--factor blinds", "a name, then ="),
        ("--factor blinds=up", "always 'up'"),
        ("--factor blinds=up,Up,down", "same level twice"),
        ("--factor blinds=up,=A1", "for a formula"),
        ("--factor blinds=up,NA", "read as a blank"),
        ("--factor outdoor=sun,rain", "bpm uses itself"),
        ("--paper --seed 1", "is fixed"),
    ],
)
def test_a_design_that_could_not_be_read_back_is_refused(tmp_path, words, message):
    with pytest.raises(UserError, match=message):
        design(tmp_path, words)
    assert not (tmp_path / "ive.csv").exists()
