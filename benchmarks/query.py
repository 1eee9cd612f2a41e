"""One logger's day, fetched from among 20 offices of 35 days."""

from functools import partial
from pathlib import Path

from sqlalchemy import Connection, create_engine, text

from benchmarks import peers
from benchmarks.timing import COMPARISON, Rows, medians, seconds, within
from bpm_tasks.demo.office import simulate_office
from tests.labs import TestLab

SERIAL = 10000703
SINCE, UNTIL = "'2016-10-11 00:00-05'", "'2016-10-12 00:00-05'"
QUERIES = {
    "the keyed table": f"SELECT at, value FROM keyed WHERE channel = {SERIAL}0 "
    f"AND at >= {SINCE} AND at < {UNTIL}",
    "`readings`": f"SELECT observed_at, value FROM readings WHERE serial = '{SERIAL}' "
    f"AND observed_at >= {SINCE} AND observed_at < {UNTIL}",
    "`readings_between`": f"SELECT observed_at, value FROM readings_between({SINCE}, {UNTIL}) "
    f"WHERE serial = '{SERIAL}'",
}


def measure(scratch: Path) -> Rows:
    lab, files = TestLab(scratch), []
    for number in range(20):
        office = simulate_office(seed=number, first_serial=10000001 + 100 * number)
        files += office.write_exports(lab.inbox)
        lab.add_office(f"room-{number}", office, None)
    with lab.open() as opened:
        lab.ingest()
        engine = create_engine(opened.cluster.url("warehouse"))
        with engine.begin() as connection:
            connection.execute(text(peers.KEYED_TABLE))
        peers.arrow_and_copy(engine, files)
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))
            trials = (partial(_fetch, connection, query) for query in QUERIES.values())
            keyed_s, *ours = medians(*trials, repeats=15)
        engine.dispose()
    yield from COMPARISON
    for name, ours_s in zip(list(QUERIES)[1:], ours, strict=True):
        yield within(f"One logger's day through {name}", 1000 * ours_s, 1000 * keyed_s, 2, "ms")


def _fetch(connection: Connection, query: str) -> float:
    cursor = connection.connection.cursor()

    def fetch() -> None:
        cursor.execute(query)
        assert abs(len(cursor.fetchall()) - 17_280) <= 1

    return seconds(fetch)
