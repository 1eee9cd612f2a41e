import io
from importlib.resources import files

import openpyxl
import pandas as pd
import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.method.experiment.design import sted_design
from bpm_tasks.method.experiment.reader import LeftOut, read_experiment
from bpm_tasks.method.factors import LIGHT_BEFORE, PAPER_FACTORS

CLEAN = (files("bpm_tasks") / "data/paper_experiment.csv").read_text()
LINES = CLEAN.splitlines()
TABLE = pd.read_csv(io.StringIO(CLEAN), dtype=str)


def edited(row, **cells):
    table = TABLE.copy()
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
    "no occupied": TABLE.drop(columns="occupied").to_csv(index=False).encode(),
    "a further column": TABLE.assign(notes="tired").to_csv(index=False).encode(),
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
        (edited(5, work_area="1.500"), "row 5: work_area is '1.500'. Write it without the point"),
        (edited(7, outdoor=""), "row 7: outdoor is not filled in"),
        (b"Title\n\n" + edited(7, light_on="dim"), "row 9: light_on is 'dim'"),
        (sted_design().encode(), "no answers: light_on is not filled in"),
        ("\n".join([LINES[0], LINES[1][:-1], LINES[2]]).encode(), "Every answer follows a blank"),
        (edited(3, occupied="0"), "row 3: occupied is 0, but the event arrival needs 1"),
        (edited(4, leave="none"), "row 4: leave is none, but the event leave needs short or long"),
        (edited(6, leave="long"), "row 6: leave is long, but the event departure needs none"),
        (edited(3, event="return"), "row 3: .*out of order: return cannot follow initial"),
        (edited(2, participant="P 1"), "row 2: no event follows initial"),
        (CLEAN.replace("event", "step").encode(), "row 1: the header has no column event"),
        (LINES[0].encode(), "no rows"),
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


def read(table, *own_names, **options):
    return read_experiment(table.to_csv(index=False).encode(), own_names=own_names, **options)


def test_a_blank_answer_is_skipped_and_so_is_the_next_whose_previous_state_it_hides():
    table = TABLE.assign(Notes="tired")
    table.loc[[1, 9], "light_on"] = "", "NA"  # An arrival, and a departure.
    found, whole = read(table), read(TABLE)
    assert found.left_out == LeftOut(("Notes",), blank_rows=(3, 11), answers_after_blank=1)
    pd.testing.assert_frame_equal(found.rows, whole.rows.drop([1, 2, 9]).reset_index(drop=True))
    assert len(read(table, factors=PAPER_FACTORS).rows) == len(TABLE) - 2


def test_arrivals_alone_need_no_outdoor_light_but_the_papers_preset_needs_exits():
    arrivals = TABLE.query("event == 'arrival'").drop(columns=["occupied", "leave", "outdoor"])
    found = read(arrivals)
    assert found.factors.conditions == (LIGHT_BEFORE,)
    assert found.rows[["occupied", "light_before"]].sum().tolist() == [36, 0]
    assert read(arrivals.assign(outdoor="")).digest == found.digest
    with pytest.raises(UserError, match="preset needs answers at an entry, and at a leave"):
        read(arrivals, factors=PAPER_FACTORS)


def in_turn(words):
    return [words[int(sequence) % len(words)] for sequence in TABLE["sequence"]]


@pytest.mark.parametrize(
    ("words", "levels"),
    [
        (["Up", "half  open", "UP", "None"], ("half open", "none", "up")),
        (["Yes", "no", "TRUE", "0"], (False, True)),
        (["100", "50.0", "5.00E+01", "2,5", "0"], ("0", "2.5", "50", "100")),
        (["n", "f"], ("f", "n")),  # Near and far, though either could mean no.
    ],
)
def test_an_own_factors_levels_come_from_the_file(words, levels):
    table = TABLE.assign(**{"SUN_SHADE?": in_turn(words)})
    table.loc[table["event"] == "initial", "SUN_SHADE?"] = ""
    found = read(table, "sun shade")
    assert [(each.name, each.levels) for each in found.factors.own] == [("sun shade", levels)]
    assert set(found.rows["sun shade"]) == set(levels)
    assert found.left_out == LeftOut()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"blind": "ab", "task": "ab"}, "lists 'blinds', but the header .* Did you mean 'blind'"),
        ({"blinds": ["Up", "up"], "task": "ab"}, "blinds is always 'up'"),
        ({"blinds": ["up", ""], "task": "ab"}, "row 3: blinds is not filled in"),
        ({"blinds": "abcdefghi", "task": "ab"}, "blinds has 9 different values"),
        ({"blinds": "abcdefg", "task": "abcdef"}, "42 combinations"),
    ],
)
def test_a_column_that_cannot_be_a_factor_gets_its_cause(columns, message):
    table = TABLE.assign(**{name: in_turn(words) for name, words in columns.items()})
    with pytest.raises(UserError, match=message):
        read(table, "blinds", "task")
