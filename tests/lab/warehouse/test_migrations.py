import shutil

import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import SQL
from bpm_tasks.lab.warehouse import migrations
from bpm_tasks.lab.warehouse.database import query_text
from tests.labs import TestLab


def test_the_public_views_have_their_columns(lab):
    for view, columns in {
        "readings": "office,place,quantity,serial,observed_at,value",
        "events": "office,occurred_at,kind,occupied,leave,outdoor,work_area_lux,light_on,"
        "light_before,light_inferred",
    }.items():
        assert lab.bpm("sql", f"SELECT * FROM {view}").stdout == f"{columns}\n"


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Edits the `decisions` view, in a copy of the SQL that takes the place of ours."""
    shutil.copytree(SQL, tmp_path / "sql")
    monkeypatch.setattr(migrations, "SQL", tmp_path / "sql")

    def edit(old, new):
        view = tmp_path / "sql/views/40_decisions.sql"
        assert old in view.read_text()
        view.write_text(view.read_text().replace(old, new))

    return edit


def test_a_release_can_drop_a_views_column_and_readers_keep_their_access(lab, next_release):
    lab.rows("CREATE ROLE reader; GRANT SELECT ON decisions TO reader; SELECT 1")
    next_release("office, decided_at,", "decided_at,")
    assert "office" not in columns_of(lab, "decisions")
    assert lab.value("SELECT has_table_privilege('reader', 'decisions', 'SELECT')")


def test_a_users_own_view_is_never_dropped_by_an_upgrade(lab, next_release):
    lab.rows("CREATE VIEW mine AS SELECT office FROM decisions; SELECT 1")
    next_release("AS calibrated", "AS calibrated, training")
    assert columns_of(lab, "decisions")[-1] == "training"
    next_release("office, decided_at,", "decided_at,")
    with pytest.raises(UserError, match="view mine depends on view decisions"):
        lab.value("SELECT 1")
    next_release("SELECT decided_at,", "SELECT office, decided_at,")
    assert columns_of(lab, "mine") == ["office"]


def test_every_view_is_on_the_list_of_those_to_drop(lab):
    ours = "SELECT count(*) FROM pg_views WHERE schemaname IN ('public', 'bpm')"
    assert lab.value(ours) > 0
    assert lab.value(query_text("schema.drop_views") + ours) == 0


def columns_of(lab, view):
    query = (
        "SELECT attname FROM pg_attribute WHERE attrelid = CAST(:view AS regclass) ORDER BY attnum"
    )
    return [name for (name,) in lab.rows(query, view=view)]


def test_a_warehouse_from_a_newer_release_is_refused(lab):
    lab.rows("INSERT INTO bpm.migrations VALUES ('9999_future.sql') RETURNING name")
    with pytest.raises(UserError, match="newer release"):
        lab.value("SELECT 1")


def test_an_existing_server_is_used_in_place_of_the_private_cluster(lab, tmp_path, monkeypatch):
    with lab.open() as server:
        url = server.cluster.database("elsewhere").replace("+psycopg2", "")
        monkeypatch.setenv("BPM_WAREHOUSE_URL", url)
        guest = TestLab(tmp_path / "guest")
        assert guest.value("SELECT current_database()") == "elsewhere"
        assert not (guest.root / "postgres").exists()
