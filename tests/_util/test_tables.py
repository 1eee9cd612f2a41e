import numpy as np
import pandas as pd
import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.tables import read_numbers, read_table


def test_rows_keep_their_numbers_and_other_columns():
    table = read_table(b"Title\nLUX ;Note;Sky\n\n5;a, b;dark\n7\n", ["lux"], ["sky", "hour"])
    assert table.to_dict("index") == {
        4: {"lux": "5", "Note": "a, b", "sky": "dark"},
        5: {"lux": "7", "Note": "", "sky": ""},
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,lux\n1,2,5\n", "row 2: there are more cells"),
        (b"a,lux,Lux\n1,2,3\n", "lux appears twice"),
    ],
)
def test_cells_that_cannot_be_placed_are_refused(data, message):
    with pytest.raises(UserError, match=message):
        read_table(data, ["a", "lux"])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234", "1e3", "1 200", "", "inf"], [1.234, 1000, 1200, np.nan, np.nan]),
        (["0,5", "1.234", "1,234"], [0.5, 1234, 1.234]),
        (["0.5", "1,234"], [0.5, 1234]),
        ([], []),
    ],
)
def test_the_column_settles_the_decimal_mark(cells, numbers):
    np.testing.assert_array_equal(read_numbers(pd.Series(cells, dtype="str")), numbers)


def test_an_ambiguous_comma_is_refused():
    with pytest.raises(UserError, match="row 3: lux is '1,234'"):
        read_numbers(pd.Series(["5", "1,234"], index=[2, 3], name="lux"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_users_text_is_kept_and_odd_spaces_in_a_number_are_not(encoding):
    table = read_table("lux;note\n1\xa0200;año, 12 m², ½\n".encode(encoding), ["lux"])
    assert table.to_numpy().tolist() == [["1 200", "año, 12 m², ½"]]
