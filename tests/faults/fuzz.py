"""Mutates exports, tables and daylight files, which the readers must read soundly or refuse.

`python -m tests.faults.fuzz export|table|daylight SECONDS [FIRST_SEED]` prints the seed of each
file that breaks that reader.
"""

import io
import itertools
import json
import random
import re
import sys
import tempfile
import time
import tomllib
import traceback
import warnings
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl

from bpm_tasks._util.errors import UserError
from bpm_tasks.design.daylight import read_daylight
from bpm_tasks.exports import ExportError, read_export
from bpm_tasks.sensors.events.states import NO_VALUE
from bpm_tasks.sensors.tables.containment import RowDigests
from bpm_tasks.sensors.tables.suggestion import lines_to_paste
from bpm_tasks.sensors.tables.survey import is_other_table, survey
from tests.design.daylight.test_matrices import MATRICES
from tests.design.daylight.test_tables import LAYOUTS
from tests.design.samples import SEASONAL_LUX, epw
from tests.exports.writer import DIALECTS, regular_times, write_export
from tests.labs import ux90
from tests.sensors.tables import layouts
from tests.sensors.tables.systems import QUANTITIES

DAYLIGHT = {**LAYOUTS, **MATRICES, "weather": epw}
TOKENS = (
    *(b",", b";", b"\t", b'"', b"\r", b"\n", b"\0", b" ", b"-", b"/", b":", b".", b"(", b")"),
    *(
        b"0",
        b"00",
        b"13",
        b"32",
        b"60",
        b"99",
        b"9" * 25,
        b"1e999",
        b"nan",
        b"-1",
        b"1970",
        b"9999",
    ),
    *(b"PM", b"GMT", b"GMT+99:99", b"-0300", b"Z", b"(PST/PDT)", b"Lux", b"Occupancy", b"Logged"),
    *(b"LGR S/N: ", b"\xff", b"\xef\xbb\xbf", "٣".encode(), "²".encode(), "午後".encode(), b""),
)


@cache
def samples():
    light = [
        write_export(regular_times(30, step), range(0, 3000, 100), dialect)
        for dialect in DIALECTS.values()
        for step in (5, 7200)
    ]
    start = datetime(2016, 11, 5)
    states = ux90([(start + timedelta(hours=3 * n), n % 2, n % 3 or None) for n in range(20)], "1")
    return [*light, states.replace("2.00", "0.00").encode(), re.sub(r":00 ", " ", states).encode()]


def mutate(content, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at = rng.randrange(min(len(content), rng.choice([300, 10**9])) + 1)
        kind, lines = rng.randrange(7), content.splitlines(keepends=True) or [b""]
        words = list(re.finditer(rb"\w+", content)) if kind in (1, 2) else []
        match kind:
            case 0:
                content = content[:at] + rng.choice(TOKENS) + content[at + rng.randrange(4) :]
            case 1 if words:
                word = rng.choice(words)
                content = content[: word.start()] + rng.choice(TOKENS) + content[word.end() :]
            case 2 if words:
                content = content.replace(rng.choice(words)[0], rng.choice(TOKENS))
            case 3:
                content = content.replace(rng.choice(TOKENS[:14]), rng.choice(TOKENS))
            case 4:
                lines.insert(
                    rng.randrange(len(lines)), rng.choice(rng.choice(samples()).splitlines(True))
                )
                content = b"".join(lines)
            case 5:
                content = b"".join(line for line in lines if rng.random() < 0.7)
            case _:
                content = content[:at]
    return content


def mutant(content, rng):
    if not content.startswith(b"PK") or rng.random() < 0.2:
        return mutate(content, rng)
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(buffer, "w") as changed:
        for name in book.namelist():
            part = book.read(name)
            changed.writestr(
                name, mutate(part, rng) if "sheet" in name or rng.random() < 0.1 else part
            )
    return buffer.getvalue()


def check_export(seed):
    """Returns whether the file was read."""
    rng = random.Random(seed)
    options = {"timezone": "America/Chicago", "date_order": "mdy"} if seed % 4 else {}
    try:
        with warnings.catch_warnings(action="error"):
            export = read_export(mutant(rng.choice(samples()), rng), **options)
    except ExportError:
        return False
    export.summary()
    for channel in export.channels:
        assert len(channel.times_ms) == len(channel.values)
        assert np.all((channel.values >= 0) & (channel.values <= 2e6))
        assert "\0" not in (channel.serial or "")
        if len(channel.values):
            assert (
                channel.span_ms[0]
                <= channel.times_ms.min()
                <= channel.times_ms.max()
                <= channel.span_ms[1]
            )
    return True


def check_table(seed):
    """Does all that ingestion and `bpm read` do with it. Returns whether it gave readings."""
    rng = random.Random(seed)
    content, sensor, keys = rng.choice([*layouts.LAYOUTS.values()])
    content = mutant(content.encode() if isinstance(content, str) else content, rng)
    with warnings.catch_warnings(action="error"):
        with suppress(ExportError):
            if (
                is_other_table(io.BytesIO(content))
                and (found := survey(io.BytesIO(content), None)).sensors
            ):
                tomllib.loads("\n".join(lines_to_paste(found, Path("a.csv"), None)))
        try:
            file = layouts.table_file(content, [sensor], rng.choice([*QUANTITIES.values()]), **keys)
        except ExportError:
            return False
        channels = [channel for _, channel in file.channels()]
        assert RowDigests(layouts.scan(content, **keys))
    "".join([*file.sensors, *file.problems]).encode()
    assert "\0" not in "".join([*file.sensors, *file.problems])  # PostgreSQL would refuse it.
    for channel in channels:
        assert len(channel.times_ms) == len(channel.values) > 0
        assert (np.diff(channel.times_ms) > 0).all()
        assert np.isin(channel.times_ms // 60_000 * 60_000, file.minutes_ms).all()
        assert np.all(
            (channel.values == NO_VALUE) | (channel.values >= 0) & (channel.values <= 2e6)
        )
    return bool(channels)


@cache
def daylight_sample(kind):
    if kind == "workbook":
        book = openpyxl.Workbook()
        for row in [["hour", "desk"], *enumerate(SEASONAL_LUX.tolist())]:
            book.active.append(row)
        book.save(saved := io.BytesIO())
        return saved.getvalue()
    content = DAYLIGHT[kind]()
    return content.encode() if isinstance(content, str) else content


def check_daylight(seed):
    """Does what `bpm daylight` and a study do with it. Returns whether it gave a year."""
    rng = random.Random(seed)
    kind = rng.choice([*DAYLIGHT, "workbook"])
    factor, sensor = ("2%", None) if kind == "weather" else (None, rng.choice([None, "1"]))
    content = daylight_sample(kind)
    if seed % 2 or kind == "workbook":
        content = mutant(content, rng)
    else:  # A year that has lost a line is refused early. One changed byte gets further.
        at = rng.randrange(rng.choice([200, len(content)]))
        content = content[:at] + rng.choice([*TOKENS, *[b"7"] * 10]) + content[at + 1 :]
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="error"):
        (file := Path(scratch, "daylight")).write_bytes(content)
        try:
            lux, origin = read_daylight(file, factor, sensor)
        except UserError:
            return False
    assert len(lux) in (8760, 8784)
    assert np.all((lux >= 0) & (lux <= 2e6))
    json.dumps(origin, allow_nan=False)
    return True


if __name__ == "__main__":
    check = {"export": check_export, "table": check_table, "daylight": check_daylight}[sys.argv[1]]
    seconds, first = float(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 0
    deadline, read, places = time.monotonic() + seconds, 0, set()
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(first)):
        try:
            read += check(seed)
        except BaseException as error:  # A panic in the workbook library is no Exception.
            if isinstance(error, KeyboardInterrupt):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            place = [
                f"{f.filename}:{f.lineno}" for f in frames if "site-packages" not in f.filename
            ][-1]
            if place not in places:
                places.add(place)
                print(f"seed {seed} at {place}: {error!r:.200}", flush=True)
    print(f"{seed + 1 - first} files, {read} of them read, {len(places)} kinds of crash")
    sys.exit(bool(places))
