import io

import pandas as pd
import pytest

from bpm_tasks.errors import UserError
from bpm_tasks.experiment.design import sted_design
from bpm_tasks.experiment.reader import read_experiment
from bpm_tasks.resources import DATA
from tests.labs import bpm

CLEAN = (DATA / "paper_experiment.csv").read_text()
TABLE = pd.read_csv(io.StringIO(CLEAN))


def workbook():
    buffer = io.BytesIO()
    TABLE.astype({"light_on": bool}).to_excel(buffer, index=False, startrow=2)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        workbook(),
        CLEAN.replace(",", ";").upper().encode("utf-16"),
        ("Our experiment,,\r\n\r\n" + CLEAN.replace("\n", "\r\n,,,,,,,\r\n")).encode("utf-8-sig"),
        TABLE.assign(
            light_on=TABLE["light_on"].map({1: "On", 0: "off"}),
            occupied=TABLE["occupied"].map({1: "TRUE", 0: "FALSE"}),
            work_area=TABLE["work_area"].map({"dark": 200, "normal": 500.0, "bright": 700}),
            participant="Zoë",
        )
        .to_csv(index=False)
        .encode("cp1252"),
    ],
    ids=["xlsx", "semicolons", "title", "words"],
)
def test_a_spreadsheets_file_is_the_clean_one(saved):
    assert read_experiment(saved).digest == read_experiment(CLEAN.encode()).digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("arrival,1,none,dark", "arrival,1,none,dim", "row 3: outdoor is 'dim'"),
        (",light_on", ",lamp", "row 1: the header has no column light_on"),
        ("1,return,1,none,dark,dark,1", "1,return,1,none,dark,dark,", "row 5: light_on is not"),
        ("1,leave,0,short", "1,return,1,none", "row 4"),
        ("1,arrival,1", "1,arrival,0", "row 3"),
    ],
)
def test_a_mistake_is_named_with_its_row(old, new, message):
    with pytest.raises(UserError, match=message):
        read_experiment(CLEAN.replace(old, new, 1).encode())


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
