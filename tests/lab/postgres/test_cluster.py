import os
import shutil
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from bpm_tasks.lab.postgres import keeper
from tests.labs import TestLab
from tests.processes import eventually, processes_of

pytestmark = pytest.mark.server


@pytest.fixture
def lab(new_lab):
    return new_lab(keep_server_up=False)


def test_only_the_owner_can_reach_the_server_and_it_stops_with_the_command(lab):
    with lab.open() as opened:
        assert stat.S_IMODE(opened.cluster.sockets.stat().st_mode) == 0o700
        assert lab.value("SHOW listen_addresses") == ""
        assert keeper.is_held(opened.cluster.folder, "server")
    assert not keeper.is_held(lab.root / "postgres", "server")
    eventually(lambda: not processes_of(lab.root), 2)


def test_commands_at_once_make_and_share_one_server(tmp_path):
    lab = TestLab(tmp_path)
    query = "SELECT pg_postmaster_start_time(), pg_sleep(3)"
    with ThreadPoolExecutor() as pool:
        answers = set(pool.map(lambda _: lab.bpm("sql", query, fresh=True).stdout, range(3)))
    assert len(answers) == 1


def test_a_killed_command_leaves_no_server(lab):
    script = "from bpm_tasks.lab.opened import open_lab\nwith open_lab() as lab:\n"
    script += "  lab.warehouse; import os; os.kill(os.getpid(), 9)"
    assert subprocess.run([sys.executable, "-c", script], cwd=lab.root).returncode == -9
    eventually(lambda: not processes_of(lab.root), 10)


def test_a_killed_server_is_started_again(lab):
    with lab.open() as opened:
        os.kill(int(keeper.server_facts(opened.cluster.folder)[0]), 9)
        assert lab.value("SELECT 1") == 1


def test_a_lab_may_have_a_long_odd_path(tmp_path):
    lab = TestLab(tmp_path / ("Büro, 100% 'new' " * 7))
    with lab.open() as opened:
        sockets = opened.cluster.sockets
        assert lab.value("SELECT count(*) FROM readings") == 0
    eventually(lambda: not sockets.exists())


def test_a_copy_of_a_running_lab_gets_a_server_of_its_own(lab, tmp_path):
    with lab.open() as opened:
        assert opened.cluster
        shutil.copytree(lab.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".s.PGSQL.5432"))
        assert (
            TestLab(tmp_path / "copy").value("SHOW data_directory").startswith(f"{tmp_path}/copy")
        )


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has to find another user")
def test_root_without_user_namespaces_hands_the_cluster_to_a_service_account(tmp_path):
    (tmp_path / "unshare").symlink_to(shutil.which("false"))
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory(dir="/tmp") as private:
        refused = TestLab(private).bpm("sql", "SELECT 1", env=environment, fresh=True, ok=False)
        assert "ordinary user" in refused.stderr
    reachable = Path(f"{private}-open")
    try:
        assert (
            TestLab(reachable).bpm("sql", "SELECT 1 AS n", env=environment, fresh=True).stdout
            == "n\n1\n"
        )
        assert (reachable / "postgres/data").stat().st_uid != 0
    finally:
        shutil.rmtree(reachable)


def test_a_server_that_will_not_stop_is_ended_and_loses_nothing(new_lab, monkeypatch):
    monkeypatch.setattr(keeper, "STOP_PATIENCE_S", 0.2)
    lab = new_lab(keep_server_up=False)
    with lab.server_kept_up():
        lab.rows("INSERT INTO bpm.archive_compared VALUES (1, 7) RETURNING stamp")
        checkpointer = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
        psutil.Process(lab.value(checkpointer)).suspend()
    assert lab.value("SELECT exports FROM bpm.archive_compared WHERE stamp = 1") == 7
