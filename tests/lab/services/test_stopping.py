"""A second `bpm up`, on an empty lab, which loses a server."""

import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from sqlalchemy import NullPool, create_engine, text

from bpm_tasks.lab.services import housekeeping
from tests.labs import TestLab
from tests.processes import eventually, processes_of, running_as
from tests.servers import Up

# Airflow hides this kind of error, though not a broken constraint.
REFUSE_DELETIONS = """
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN RAISE insufficient_privilege; END';
    CREATE TRIGGER refuse BEFORE DELETE ON dag_run EXECUTE FUNCTION refuse()
"""

pytestmark = [pytest.mark.server, pytest.mark.airflow]


@pytest.fixture(scope="module")
def up(tmp_path_factory, empty_cluster):
    lab = TestLab(tmp_path_factory.mktemp("stopping"))
    shutil.copytree(empty_cluster, lab.root / "postgres")
    up = Up(lab, {})
    try:
        up.api.duration_s("bpm_ingest", 1)
        up.ingest()  # A second run, for housekeeping to remove.
        children = psutil.Process(up.process.pid).children()
        (guard,) = running_as("dag-processor", children)
        guard.children()[0].kill()
        up.last_words = up.process.communicate(timeout=90)[1]
    finally:
        up.process.terminate()
        up.process.wait()
    return up


def test_a_dead_server_is_named_and_the_rest_are_stopped(up):
    assert "The dag-processor has stopped" in up.last_words
    eventually(lambda: not processes_of(up.lab.root), 5)


def test_old_runs_and_logs_are_removed_and_a_failure_to_is_not_hidden(up, monkeypatch):
    home, tomorrow = up.lab.root / "airflow", datetime.now(UTC) + timedelta(days=1)
    with up.lab.open() as lab:
        url = lab.cluster.url("airflow")
        monkeypatch.setenv("BPM_AIRFLOW_DB_URL", url)
        monkeypatch.setenv("AIRFLOW_HOME", str(home))
        assert list((home / "logs").glob("dag_id=*"))
        with create_engine(url, poolclass=NullPool).connect() as airflow:
            before = airflow.scalar(text("SELECT count(*) FROM dag_run"))
        with create_engine(url, poolclass=NullPool).begin() as airflow:
            airflow.execute(text(REFUSE_DELETIONS))
        with pytest.raises(subprocess.CalledProcessError):
            housekeeping.remove_old_runs(tomorrow)
        with create_engine(url, poolclass=NullPool).begin() as airflow:
            airflow.execute(text("DROP FUNCTION refuse CASCADE"))
        housekeeping.remove_old_runs(tomorrow)
        housekeeping.remove_old_logs(home, tomorrow)
        with create_engine(url, poolclass=NullPool).connect() as airflow:
            # Airflow keeps each DAG's latest scheduled run.
            assert airflow.scalar(text("SELECT count(*) FROM dag_run")) <= min(3, before - 1)
    assert not list((home / "logs").glob("dag_id=*"))
