import pytest

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.warehouse.adhoc import read_only


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM bpm.migrations",
        "COMMIT; DELETE FROM bpm.migrations",
        "SET TRANSACTION READ WRITE; DELETE FROM bpm.migrations RETURNING name",
        "WITH gone AS (DELETE FROM bpm.migrations RETURNING name) SELECT * FROM gone",
        "DROP VIEW readings",
    ],
)
def test_a_query_cannot_write(lab, query):
    with lab.open() as opened:
        with pytest.raises(UserError, match="single query that reads"):
            list(read_only(opened.warehouse, query))
        assert opened.warehouse.rows("schema.applied")


def test_the_answer_is_csv_in_which_text_stays_text(lab):
    query = "SELECT '=1+1' AS a, -2.5 AS b, 'x,y:z 5%' AS c, NULL AS d, "
    query += "'2016-10-01 12:00Z'::timestamptz AS e;"
    assert lab.bpm("sql", query).stdout.splitlines() == [
        "a,b,c,d,e",
        '\'=1+1,-2.5,"x,y:z 5%",,2016-10-01 07:00:00-05',
    ]


def test_a_mistake_gets_the_servers_hint(lab):
    assert "readings.value" in lab.bpm("sql", "SELECT valeu FROM readings", ok=False).stderr


@pytest.mark.parametrize(
    "query",
    [
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT * FROM pg_ls_dir('.')",
        "SELECT * FROM bpm.migrations",
        "SELECT set_config('role', 'none', true), "
        "query_to_xml('TABLE bpm.migrations', true, true, '')",
    ],
)
def test_a_query_sees_the_views_alone(lab, query):
    with lab.open() as opened, pytest.raises(UserError, match="may read the views alone"):
        list(read_only(opened.warehouse, query))


def test_any_columns_come_back_and_a_users_own_view_can_be_read(lab):
    lab.rows("CREATE VIEW mine AS SELECT count(*) FROM bpm.offices; SELECT 1")
    query = "SELECT 1, 1.50, true, CAST('a' AS char(3)), ARRAY[1, 2], (1, 'x'), * FROM mine"
    assert lab.bpm("sql", query).stdout.splitlines()[1] == '1,1.50,True,a  ,"{1,2}","(1,x)",0'
    query = "SELECT table_name, pg_sleep(0), E'a\\\\\"\\nb' FROM information_schema.views "
    shown = lab.bpm("sql", f"{query} WHERE table_name = 'mine'").stdout
    assert shown.partition("\n")[2] == 'mine,,"a\\""\nb"\n'
    assert len(lab.bpm("sql", "SELECT generate_series(1, 45000)").stdout.split()) == 45_001
