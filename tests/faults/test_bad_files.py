import io
import subprocess
import zipfile

import pytest

from tests.commands import BIN
from tests.faults import fuzz
from tests.labs import u12

MEMORY_CAP_KB = 1_000_000
HEADER = u12([]).encode()


def workbook_bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            for _ in range(300):
                sheet.write(b" " * 2**20)
    return buffer.getvalue()


BAD = {
    "oversized": lambda: b"1,2,3\n" * 20_000_000,
    "one endless line": lambda: u12([1.5, 2.5]).encode().replace(b"1.5", b"7" * 90_000_000),
    "endless columns": lambda: HEADER + b"," * 90_000_000,
    "endless rows": lambda: HEADER + b"1\n" * 45_000_000,
    "zeros": lambda: bytes(90_000_000),
    "workbook bomb": workbook_bomb,
}


@pytest.mark.parametrize("kind", BAD)
def test_a_huge_or_malformed_file_is_refused_under_a_cap_on_memory(tmp_path, kind):
    (tmp_path / "bad").write_bytes(BAD[kind]())
    capped = f'ulimit -d {MEMORY_CAP_KB}; exec "$0" read "$1"'
    done = subprocess.run(
        ["sh", "-c", capped, BIN / "bpm", tmp_path / "bad"], capture_output=True, text=True
    )
    (tmp_path / "bad").unlink()
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert done.stderr.startswith("Error: ")


def test_mutated_exports_are_read_soundly_or_refused():
    assert 200 < sum(map(fuzz.check_export, range(1500))) < 1300


def test_mutated_tables_are_read_soundly_or_refused():
    assert 20 < sum(map(fuzz.check_table, range(150))) < 130
