"""Kinds of file, limits, and what reading costs."""

import io
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import Workbook

from bpm_tasks.exports import MAX_EXPORT_BYTES, MAX_UNPACKED_BYTES, ExportError, read_export
from tests.exports.samples import HEADER, lines, refusal, values
from tests.exports.writer import DIALECTS, SERIAL, START, regular_times, write_export

SMALL = write_export(regular_times(2), [1.5, 2.5])
WORKBOOK = write_export(regular_times(2), [1.5, 2.5], DIALECTS["workbook"])


def zipped(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, content)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"HOBO\x88\r\x04\x00", "native_file", id="native"),
        pytest.param(bytes(range(256)) * 9, "not_an_export", id="binary"),
        pytest.param(b"\xd0\xcf\x11\xe0", "not_an_export", id="xls"),
        pytest.param(b"name,age\nann,3\n", "not_an_export", id="other table"),
        pytest.param(zipped("a.csv", SMALL), "not_an_export", id="zip"),
        pytest.param(WORKBOOK[:-200], "damaged", id="cut workbook"),
        pytest.param(SMALL + bytes(512) + SMALL, "damaged", id="zeroed"),
    ],
)
def test_wrong_file(content, kind):
    assert refusal(content) == kind


def test_kind_comes_from_content(tmp_path):
    path = tmp_path / "export.csv"
    path.write_bytes(WORKBOOK)
    (channel,) = read_export(path).channels
    assert (channel.serial, channel.values.tolist()) == (SERIAL, [1.5, 2.5])


def test_missing_file(tmp_path):
    assert refusal(tmp_path / "missing.csv") == refusal(tmp_path) == "unreadable"


def test_limits(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_EXPORT_BYTES + 1)
    assert refusal(tmp_path / "big.csv") == "too_large"
    assert refusal(zipped("xl/workbook.xml", bytes(MAX_UNPACKED_BYTES + 1))) == "too_large"
    assert refusal(lines(HEADER) + b"\n" * 4_000_000, "rows") == "too_large"


def test_workbook_with_a_far_off_cell():
    workbook, content = Workbook(), io.BytesIO()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(content)
    assert refusal(content.getvalue(), "cells") == "too_large"


@pytest.mark.parametrize("newline", [b"\n", b"\r", b"\r\r\n"])
def test_line_endings(newline):
    assert values(SMALL.replace(b"\r\n", newline)) == [1.5, 2.5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252", "mac-roman"])
def test_encodings(encoding):
    text = write_export(regular_times(2), [1.0, 2.0], DIALECTS["foot-candles"]).decode("utf-8-sig")
    assert values(text.encode(encoding, "replace")) == [10.7639, 21.5278]


def test_to_pandas():
    frame = read_export(SMALL).to_pandas()
    assert frame.iloc[0].tolist() == ["illuminance", SERIAL, START, 1.5]


def test_refusal_crosses_processes():
    error = pickle.loads(pickle.dumps(ExportError("empty", "Why.")))
    assert (error.kind, str(error)) == ("empty", "Why.")


def test_threads_agree():
    files = [write_export(regular_times(500), [n] * 500) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(values, files)) == [[n] * 500 for n in range(8)]


def test_reading_imports_nothing_heavy():
    script = (
        "import sys; from bpm_tasks.exports import read_export;"
        "read_export(sys.stdin.buffer.read(), date_order='dmy').summary();"
        "print({'pandas', 'airflow', 'mlflow', 'tensorflow'} & set(sys.modules))"
    )
    content = write_export(regular_times(2), [1234.5, 2.5], DIALECTS["german"])
    result = subprocess.run(
        [sys.executable, "-c", script], input=content, capture_output=True, check=True
    )
    assert result.stdout.strip() == b"set()"
