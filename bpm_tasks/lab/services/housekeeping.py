"""Clearing out Airflow's old runs and logs. The lab's own data are never touched."""

import os
import subprocess
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from bpm_tasks.lab.services.launch import python_running

LARGEST_SERVER_LOG_BYTES = 50 << 20
# A run takes its tasks and XComs with it.
_TABLES = "asset_event,celery_taskmeta,dag_run,job,log"


def remove_old_runs(before: datetime) -> None:
    """Airflow keeps tasks from its database, so its own command does this."""
    words = ["db", "clean", "--yes", "--skip-archive", "--error-on-cleanup-failure"]
    words += ["--tables", _TABLES]
    database = {"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": os.environ["BPM_AIRFLOW_DB_URL"]}
    subprocess.run(
        python_running("airflow", *words, "--clean-before-timestamp", before.isoformat()),
        env={**os.environ, **database},
        check=True,
    )


def remove_old_logs(home: Path, before: datetime) -> None:
    for path in sorted((home / "logs").rglob("*"), reverse=True):
        with suppress(OSError):  # A folder that still holds logs stays.
            if path.is_dir():
                path.rmdir()
            elif path.stat().st_mtime < before.timestamp():
                path.unlink()
    for log in home.glob("*.log"):
        if log.stat().st_size > LARGEST_SERVER_LOG_BYTES:
            os.truncate(log, 0)
