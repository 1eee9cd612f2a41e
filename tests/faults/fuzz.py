"""Mutates exports of every dialect, which the reader must read soundly or refuse.

`python -m tests.faults.fuzz SECONDS [FIRST_SEED]` prints the seed of each file that breaks it.
"""

import io
import itertools
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from datetime import datetime, timedelta
from functools import cache

import numpy as np

from bpm_tasks.exports import ExportError, read_export
from tests.exports.writer import DIALECTS, regular_times, write_export
from tests.labs import ux90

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
        words = list(re.finditer(rb"\w+", content))
        lines = content.splitlines(keepends=True) or [b""]
        match rng.randrange(7):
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


def mutant(seed):
    rng = random.Random(seed)
    content = rng.choice(samples())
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


def check(seed):
    """Returns whether the file was read."""
    options = {"timezone": "America/Chicago", "date_order": "mdy"} if seed % 4 else {}
    try:
        with warnings.catch_warnings(action="error"):
            export = read_export(mutant(seed), **options)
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


if __name__ == "__main__":
    seconds, first = float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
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
