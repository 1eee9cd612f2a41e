"""The registry's growth for an office that is rescored every hour for a year."""

import time
from pathlib import Path
from unittest import mock

from sqlalchemy import text

from benchmarks.timing import COMPARISON, Rows, shown, verdict
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.registry import scoreboard
from tests.labs import simulated_lab

HOURS = 8760
# A real year leaves autovacuum time to come by far more often than this.
VACUUM_EVERY_H = 12


def measure(scratch: Path) -> Rows:
    """One real rescoring's metrics are logged again, with other values and the clock moved on."""
    lab = simulated_lab(scratch, days=35)
    lab.run()
    with lab.open() as opened, mlflow_client(opened) as client:
        runs = client.search_runs([client.get_experiment_by_name("bpm-room").experiment_id])
        metrics = {run.info.run_id: run.data.metrics for run in runs}
        engine = opened.engine(opened.own_registry_url)
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            size = text("SELECT pg_database_size(current_database())")
            before, began_s = connection.scalar(size), time.time()
            for hour in range(1, HOURS + 1):
                clock = mock.Mock(time=lambda hour=hour: began_s + 3600 * hour)
                moved = {
                    run_id: {key: value + hour / 1e6 for key, value in own.items()}
                    for run_id, own in metrics.items()
                }
                with (
                    mock.patch.object(scoreboard, "time", clock),
                    scoreboard.scoreboard(opened) as board,
                ):
                    board.log(moved)
                if hour % VACUUM_EVERY_H == 0:
                    connection.execute(text("VACUUM metrics, latest_metrics"))
            grown_mb = (connection.scalar(size) - before) / 2**20
    job = (
        f"The registry's growth in a year of hourly scores, {sum(map(len, metrics.values()))} each"
    )
    yield from COMPARISON
    yield job, shown(grown_mb, "MB"), "", "", verdict(grown_mb, "<=", 15, ".0f")
