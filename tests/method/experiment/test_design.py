import pandas as pd

from bpm_tasks.method.experiment.design import sted_design
from bpm_tasks.method.experiment.reader import read_experiment
from tests.commands import bpm


def test_the_design_is_balanced_and_reads_once_filled_in():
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
