import io
from importlib.resources import files

import openpyxl
import pandas as pd
import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.method.experiment.reader import read_experiment

CLEAN = (files("bpm_tasks") / "data/paper_experiment.csv").read_text()
LINES = CLEAN.splitlines()


def edited(row, **cells):
    table = pd.read_csv(io.StringIO(CLEAN), dtype=str)
    for column, value in cells.items():
        table.loc[row - 2, column] = value
    return table.to_csv(index=False).encode()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on the participant"])
    sheet = book.create_sheet()
    sheet.append(["Experiment"])
    sheet.append([])
    table = pd.read_csv(io.StringIO(CLEAN)).astype({"occupied": bool})
    for row in [list(table), *table.to_numpy().tolist()]:
        sheet.append([None, *row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_the_papers_experiment_has_36_sequences_of_5(tmp_path):
    (tmp_path / "ive.csv").write_text(CLEAN)
    rows = read_experiment(tmp_path / "ive.csv").rows
    assert rows.groupby("sequence").size().tolist() == [5] * 36
    assert rows.iloc[2].tolist() == ["P1", "1", "leave", False, "short", "dark", 200, True, True]


SAVES = {
    "xlsx": workbook(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "upper case": CLEAN.upper().replace("WORK_AREA", "Work area").encode(),
    "words": CLEAN.replace(",1\n", ",On\n").replace(",0\n", ",off\n").encode(),
    "booleans": CLEAN.replace(",1,none", ",TRUE,none").encode(),
    "title and empty rows": ("Lab 3, spring\n\n" + CLEAN.replace("\n", "\n,,,\n")).encode(),
    "blank for none": CLEAN.replace("none", "").encode(),
    "lux": CLEAN.replace("normal,normal", "normal,500 lux").encode(),
    "full-width digit": edited(2, sequence="\uff11"),
}


@pytest.mark.parametrize("save", SAVES)
def test_another_save_gives_the_same_experiment(save):
    clean, saved = read_experiment(CLEAN.encode()), read_experiment(SAVES[save])
    pd.testing.assert_frame_equal(saved.rows, clean.rows)
    assert saved.digest == clean.digest


def test_one_changed_decision_changes_the_digest():
    assert read_experiment(edited(4, light_on="0")).digest != read_experiment(CLEAN.encode()).digest


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (edited(5, outdoor="dim"), "row 5: outdoor is 'dim'. Write one of dark, normal, bright"),
        (edited(5, work_area="-3"), "row 5: work_area is '-3'"),
        (edited(7, light_on=""), "row 7: light_on is not filled in"),
        (b"Title\n\n" + edited(7, light_on=""), "row 9: light_on"),
        (edited(3, occupied="0"), "row 3: occupied is 0, but the event arrival needs 1"),
        (edited(4, leave="none"), "row 4: leave is none, but the event leave needs short or long"),
        (edited(6, leave="long"), "row 6: leave is long, but the event departure needs none"),
        (edited(3, event="return"), "row 3: .*out of order: return cannot follow initial"),
        (edited(2, participant="P 1"), "row 2: no event follows initial"),
        (CLEAN.replace("outdoor", "sky").encode(), "row 1: the header has no column outdoor"),
        (LINES[0].encode(), "no rows"),
        ("\n".join(LINES[:3]).encode(), "no leave or departure"),
        (b"", "empty"),
        (workbook()[:500], "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_row_and_cause(data, message):
    with pytest.raises(UserError, match=message):
        read_experiment(data)


def test_a_missing_file_is_the_users_error(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        read_experiment(tmp_path / "ive.csv")
