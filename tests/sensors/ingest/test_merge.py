import itertools
import random
import re
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.sensors.ingest.corrections import set_withdrawn
from tests.labs import copy_of_shared, u12
from tests.shared import SHARED, needs_shared

LUX = np.random.default_rng(0).uniform(4, 900, 100).round(1)
START = datetime(2016, 10, 20, 12, 0, 37)


def as_excel_saves_it(export):
    return re.sub(r"(\d\d:\d\d):\d\d ", r"\1 ", export)


def cut(content, rng):
    """The same rows, as overlapping files."""
    title, header, *rows = content.splitlines(keepends=True)
    edges = [0, *sorted(rng.sample(range(1, len(rows)), rng.randint(1, 5))), len(rows)]
    for first, stop in itertools.pairwise(edges):
        yield b"".join([title, header, *rows[max(0, first - rng.choice([1, 2, 500])) : stop]])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_any_cutting_in_any_order_gives_the_readings_and_events_of_the_whole(new_lab, seed):
    rng, office = random.Random(seed), simulate_office(days=18, interval_s=60, seed=seed)
    exports = [export.content for export in office.exports(download_every_h=1000)]
    assert len(exports) == 4
    whole, pieces = new_lab("whole"), new_lab("pieces")
    for lab in (whole, pieces):
        lab.add_office("room", office, None)
    for number, content in enumerate(exports):
        whole.drop(f"{number}.csv", content)
    whole.ingest()
    parts = [part for content in exports for part in cut(content, rng)]
    rng.shuffle(parts)
    with pieces.open() as opened:
        assert opened.cluster
        for number, part in enumerate(parts):
            pieces.drop(f"{number}.csv", part)
            assert not pieces.ingest().rejected
        assert len(whole.contents()[1]) == len(office.events)
        assert pieces.contents() == whole.contents()
        for table in ("bpm.hours", "bpm.logger_hours", "bpm.lamp_hours", "findings"):
            query = f"SELECT t::text FROM {table} AS t ORDER BY 1"
            assert pieces.rows(query) == whole.rows(query)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    ("step_s", "other"),
    [
        (5, u12(LUX / 10.7639, START, unit="lum/ft²")),
        (5, as_excel_saves_it(u12(LUX, START))),
        (60, as_excel_saves_it(u12(LUX, START, step_s=60))),
    ],
    ids=["other units", "seconds restored", "seconds dropped"],
)
def test_one_download_exported_twice_counts_once(desk, step_s, other, first):
    files = [u12(LUX, START, step_s), other]
    for number in (first, 1 - first):
        desk.drop(f"{number}.csv", files[number])
        assert desk.ingest().loaded == 1
    assert desk.values() == LUX.tolist()
    assert desk.value("SELECT min(observed_at) FROM readings").second == 37
    assert desk.rows("SELECT * FROM conflicts") == []


def test_a_conflict_goes_to_the_earlier_download_is_shown_and_is_undone_by_withdrawal(desk):
    desk.drop("later.csv", u12([70, 3, 4], datetime(2016, 10, 20, 12, 0, 5)))
    desk.ingest()
    desk.drop("earlier.csv", u12([1, 2, 3]))
    desk.ingest()
    assert desk.values() == [1, 2, 3, 4]
    assert "Conflict: 1 illuminance reading in later.csv" in desk.bpm("status").stdout
    with desk.open() as lab:
        set_withdrawn(lab, "earlier.csv", True)
    assert (desk.values(), desk.rows("SELECT * FROM conflicts")) == ([70, 3, 4], [])


@needs_shared
@pytest.mark.server
@pytest.mark.parametrize("seed", range(2))
def test_four_real_rooms_load_in_any_order_and_their_faults_are_found(tmp_path, seed):
    lab = copy_of_shared(SHARED / "labs/berkeley", tmp_path / "lab")
    files = sorted(Path(shutil.move(lab.inbox, tmp_path / "held")).iterdir())
    random.Random(seed).shuffle(files)
    for number, file in enumerate(files):
        lab.drop(f"{number:02}.csv", file.read_bytes())
    lab.ingest()
    query = "SELECT count(*), sum(value) FROM readings WHERE quantity = 'illuminance'"
    assert lab.rows(f"{query} GROUP BY office ORDER BY office") == [
        (130_857, 1_246_953),
        (130_895, 8_582_022),
        (130_878, 284_017_269),
        (130_903, 1_743_307),
    ]
    for name, office in lab.status()["offices"].items():
        found = {row["finding"] for row in office["findings"]} - {"quiet"}
        assert found == ({"gap", "stuck"} if name == "sdh-668" else {"gap"})
