"""`python -m benchmarks [GROUP ...]` prints a Markdown table for each group."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.timing import pace
from bpm_tasks.lab.opened import SHARED_SERVERS
from bpm_tasks.lab.tracking import MLFLOW_DEFAULTS

# These give docs/performance.md, and run by default.
SPEED = (
    "ingest",
    "tables",
    "query",
    "frames",
    "growth",
    "offices",
    "registry",
    "train",
    "lookup",
    "study",
    "commands",
    "campus",
)
GROUPS = (*SPEED, "accuracy", "habits", "rooms", "studies", "mishaps", "inference")

for name in SHARED_SERVERS:
    os.environ.pop(name, None)
os.environ.update(MLFLOW_DEFAULTS)
for group in sys.argv[1:] or SPEED:
    if group not in GROUPS:
        sys.exit(f"The groups are: {' '.join(GROUPS)}")
    print(f"\n## {group}\n\n{pace()}\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for row in import_module(f"benchmarks.{group}").measure(Path(scratch)):
            print(f"| {' | '.join(row)} |", flush=True)
