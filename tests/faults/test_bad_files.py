import io
import subprocess
import zipfile
from functools import cache

import numpy as np
import openpyxl
import pytest

from tests.commands import BIN
from tests.design.daylight.test_matrices import as_npy
from tests.faults import fuzz
from tests.labs import u12

MEMORY_CAP_KB = 1_000_000
HEADER = u12([]).encode()


@cache
def workbook_bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            for _ in range(300):
                sheet.write(b" " * 2**20)
    return buffer.getvalue()


def far_off_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(saved := io.BytesIO())
    return saved.getvalue()


BAD = {
    "oversized": lambda: b"1,2,3\n" * 20_000_000,
    "one endless line": lambda: u12([1.5, 2.5]).encode().replace(b"1.5", b"7" * 90_000_000),
    "endless columns": lambda: HEADER + b"," * 90_000_000,
    "endless rows": lambda: HEADER + b"1\n" * 45_000_000,
    "zeros": lambda: bytes(90_000_000),
    "workbook bomb": workbook_bomb,
}


TABLE = b"entity_id,state,last_changed\n" + b"lux,1.5,2016-10-03T10:00:00Z\n" * 20
BAD_TABLES = {
    "one endless line": lambda: TABLE + b"lux," + b"7" * 90_000_000,
    "endless columns": lambda: TABLE + (b"1," * 20_000 + b"\n") * 2_000,
}
YEAR = b"100\n" * 8760
BAD_DAYLIGHT = {
    "one endless line": lambda: YEAR + b"7" * 90_000_000,
    "endless columns": lambda: b"1," * 60_000_000,
    "endless rows": lambda: b"1\n" * 60_000_000,
    "workbook bomb": workbook_bomb,
    "a far-off cell": far_off_cell,
    "an array that claims terabytes": lambda: as_npy(np.ones((2, 8760))).replace(
        b"(2, 8760), }      ", b"(2000000, 876000)}"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "content"),
    [
        pytest.param(command, content, id=f"{reader}: {kind}")
        for reader, command, files in (
            ("export", "read", BAD),
            ("table", "read", BAD_TABLES),
            ("daylight", "daylight", BAD_DAYLIGHT),
        )
        for kind, content in files.items()
    ],
)
def test_a_huge_or_malformed_file_is_refused_under_a_cap_on_memory(tmp_path, command, content):
    (tmp_path / "bad").write_bytes(content())
    capped = f'ulimit -d {MEMORY_CAP_KB}; exec "$0" "$1" "$2"'
    done = subprocess.run(
        ["sh", "-c", capped, BIN / "bpm", command, tmp_path / "bad"], capture_output=True, text=True
    )
    (tmp_path / "bad").unlink()
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr[:2000]
    assert done.stderr.startswith("Error: ")
    assert len(done.stderr) < 1000


def test_mutated_exports_are_read_soundly_or_refused():
    assert 200 < sum(map(fuzz.check_export, range(1500))) < 1300


def test_mutated_tables_are_read_soundly_or_refused():
    assert 20 < sum(map(fuzz.check_table, range(150))) < 130


def test_mutated_daylight_files_are_read_soundly_or_refused():
    assert 2 < sum(map(fuzz.check_daylight, range(30))) < 28
