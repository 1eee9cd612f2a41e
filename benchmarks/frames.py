"""A logger's readings as a DataFrame: the API, against `read_sql` on a keyed table."""

from functools import partial
from pathlib import Path

import pandas as pd
from sqlalchemy import create_engine, text

import bpm_tasks
from benchmarks import peers
from benchmarks.timing import COMPARISON, Rows, faster, medians, seconds
from bpm_tasks.demo.office import simulate_office
from tests.labs import TestLab

SERIAL = "10000003"  # The desk's light logger.
KEYED = f"SELECT at, value FROM keyed WHERE channel = {SERIAL}0 AND at >= :since AND at < :until"


def measure(scratch: Path) -> Rows:
    lab, office = TestLab(scratch), simulate_office(days=365, seed=26)
    files = [each.write(lab.inbox) for each in office.exports() if SERIAL in each.file_name]
    lab.add_office("room", office, None)
    yield from COMPARISON
    with lab.open() as opened, bpm_tasks.open_lab(lab.root) as api:
        lab.ingest()
        engine = create_engine(opened.cluster.database("peer"), isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.execute(text(peers.KEYED_TABLE))
            peers.arrow_and_copy(engine, files)
            connection.execute(text("VACUUM ANALYZE"))
            for name, since, until, repeats, target in (
                ("year", "2016-01-01T00:00Z", "2018-01-01T00:00Z", 3, 10),
                ("day", "2016-10-11T05:00Z", "2016-10-12T05:00Z", 15, 1),
            ):
                span = {"since": pd.Timestamp(since), "until": pd.Timestamp(until)}
                ours = partial(api.readings, "room", **span)
                peer = partial(pd.read_sql, text(KEYED), connection, params=span)
                assert abs(len(ours()) / len(peer()) - 1) < 0.001
                times_s = medians(partial(seconds, ours), partial(seconds, peer), repeats=repeats)
                yield faster(
                    f"A logger's {name} as a DataFrame, against `read_sql`", *times_s, target
                )
        engine.dispose()
