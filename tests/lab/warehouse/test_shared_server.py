"""A PostgreSQL that somebody else has set up."""

import time
from datetime import date, datetime, timedelta

import pytest

from bpm_tasks.lab.postgres.programs import unprivileged
from tests.browser import needs
from tests.labs import u12, ux90
from tests.processes import free_port
from tests.servers import running

NOON = "SELECT CAST('2016-10-01 17:00Z' AS timestamptz)"


def test_the_servers_time_outs_end_no_long_work(lab):
    for name in ("idle_in_transaction_session_timeout", "idle_session_timeout"):
        lab.rows(f"ALTER DATABASE warehouse SET {name} = 300; SELECT 1")
    with lab.open() as opened, opened.warehouse.lock("training"):
        assert opened.warehouse.rows("schema.applied")
        time.sleep(0.8)
        assert opened.warehouse.rows("schema.applied")


@pytest.mark.parametrize("ignored", ["", "options"])
def test_through_pgbouncer_an_ordinary_account_loads_and_reads_local_times(
    desk, tmp_path, monkeypatch, ignored
):
    desk.rows("CREATE ROLE guest LOGIN; SELECT 1")
    with desk.open() as lab:
        lab.cluster.database("shared")
        desk.rows("ALTER DATABASE shared OWNER TO guest; SELECT 1")
        port, folder = free_port(), lab.cluster.folder
        (folder / "users").write_text('"guest" ""\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\nshared = host={lab.cluster.sockets}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder / 'users'}\npool_mode = transaction\n"
            f"ignore_startup_parameters = {ignored}\n"
        )
    with running(*unprivileged(folder), needs("pgbouncer"), folder / "pgbouncer.ini", port=port):
        monkeypatch.setenv("BPM_WAREHOUSE_URL", f"postgresql://guest@127.0.0.1:{port}/shared")
        desk.drop("a.csv", u12([1, 2]))
        assert desk.ingest().loaded == 1
        for _ in range(2):
            assert desk.bpm("sql", NOON).stdout.splitlines()[1] == "2016-10-01 12:00:00-05"


def test_a_zone_that_is_also_an_abbreviation_keeps_its_summer_time(desk):
    desk.edit("America/Chicago", "CET")
    midnight = datetime(2016, 7, 20, 17)  # In Brussels, on the logger's clock.
    rows = [(-8, 0, 0), (0.5, 0, 1), (3, 0, 0), (12, 0, 0)]
    desk.drop("a.csv", ux90([(midnight + timedelta(hours=h), *s) for h, *s in rows], "1001"))
    desk.drop("b.csv", u12([50] * 600, midnight, 60))
    desk.ingest()
    assert desk.value("SELECT day FROM scored_events WHERE occupied") == date(2016, 7, 21)
