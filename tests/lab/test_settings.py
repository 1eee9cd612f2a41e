from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.loggers import fits, surest_part
from bpm_tasks.lab.settings import read_settings

ZONE = 'timezone = "America/Chicago"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "lab.toml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path / "lab.toml")

    return read


def office(name, logger):
    return f"[offices.{name}]\nloggers = [{{ {logger} }}]\n"


def chicago(*fields):
    return datetime(*fields, tzinfo=ZoneInfo("America/Chicago"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`timezone` is missing"),
        ('timezone = "Chicago"', "'Chicago' is not a time zone"),
        (ZONE + "sorces = []", "unknown key `sorces` (did you mean `sources`?)"),
        (ZONE + "[method]\nsed = 1", "`method.sed` (did you mean `seed`?)"),
        (ZONE + '[offices.a]\ndate_order = "mdy"', "belongs under another heading"),
        (ZONE + office("a", 'serial = "1", place = "roof"'), "`offices.a.loggers[1].place`"),
        (ZONE + office("a", 'place = "desk"'), "needs `serial`, `files` or `table`"),
        (ZONE + '[offices."a/b"]', "a name has only letters"),
        (ZONE + '[offices.a]\nfactors = "blinds"', "it needs `experiment`"),
        (
            ZONE + '[offices.a]\nfactors = ["Work area"]',
            "`offices.a.factors`: 'Work area' is a name",
        ),
        (ZONE + '[offices.a]\nfactors = ["task", "Task"]', "'task' is listed twice"),
        (ZONE + '[offices.a]\nfactors = ["Glare?"]', "Write 'Glare', which matches"),
        (ZONE + "[offices", "not valid TOML"),
        (
            ZONE
            + office("a", 'serial = "1", place = "desk"')
            + office("b", 'serial = "1", place = "door"'),
            "listed in a and in b for the same time",
        ),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(UserError) as refusal:
        read(text)
    assert message in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_type_and_save_it_reads_the_same(read, encoding):
    clean = read(ZONE + office("a", 'serial = "1", place = "desk", until = 2016-10-27'))
    typed = ZONE + 'sources = "inbox"\n'
    typed += office("a", 'serial = 1, place = "Desk ", until = "2016-10-27"')
    assert read(typed.replace("\n", "\r\n"), encoding) == clean


@pytest.mark.parametrize(
    ("since", "end"),
    [
        ("2016-10-28", chicago(2016, 10, 28)),
        ("2016-10-27", chicago(2016, 10, 27)),
        ("2016-10-27T14:00:00", chicago(2016, 10, 27, 14)),
        ("2016-11-15", chicago(2016, 10, 28)),
    ],
)
def test_until_includes_its_day_unless_the_next_stay_begins_on_it(read, since, end):
    settings = read(
        ZONE
        + office("a", 'serial = "1", place = "desk", until = 2016-10-27')
        + office("b", f'serial = "1", place = "desk", from = {since}')
    )
    assert settings.placements[0].until == end


def test_a_name_saved_by_notepad_as_ansi_keeps_its_letters(read):
    assert list(read(f'{ZONE}[offices."büro"]', "cp1252").offices) == ["büro"]


@given(st.text("aB/*?[]!.", max_size=6), st.text("Ab/[]!.", max_size=6))
@settings(max_examples=300, derandomize=True)
@example("*.b", "a/A.B")
@example("a[!b]*", "aa")
def test_a_name_that_fits_a_pattern_has_its_surest_part(pattern, path):
    assert surest_part(pattern) in path.lower() or not fits(path, pattern)
