import pytest

from bpm_tasks.errors import UserError


def test_the_public_views_have_their_columns(lab):
    for view, columns in {
        "readings": "office,place,quantity,serial,observed_at,value",
        "events": "office,occurred_at,kind,occupied,leave,outdoor,work_area_lux,light_on",
    }.items():
        assert lab.bpm("sql", f"SELECT * FROM {view}").stdout == f"{columns}\n"


def test_a_warehouse_from_a_newer_release_is_refused(lab):
    lab.rows("INSERT INTO bpm.migrations VALUES ('9999_future.sql') RETURNING name")
    with pytest.raises(UserError, match="newer release"):
        lab.value("SELECT 1")


def test_an_existing_server_is_used_in_place_of_the_private_cluster(lab, tmp_path, monkeypatch):
    from tests.labs import TestLab

    with lab.open() as server:
        url = server.cluster.database("elsewhere").replace("+psycopg2", "")
        monkeypatch.setenv("BPM_WAREHOUSE_URL", url)
        guest = TestLab(tmp_path / "guest")
        assert guest.value("SELECT current_database()") == "elsewhere"
        assert not (guest.root / "postgres").exists()
