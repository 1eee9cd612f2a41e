"""Strikes `bpm run` at a chosen step.

A step is a database statement, a commit, a report of progress, or a change to a file in the lab,
counted from the stage's start. After each stage, it prints how many each has had.
"""

import json
import os
import sys
from collections import Counter
from contextlib import suppress
from functools import partial

import psutil
from sqlalchemy import Engine, event

from bpm_tasks._util import progress
from bpm_tasks.lab import opened
from bpm_tasks.lab.folder import LabFolder
from bpm_tasks.lab.postgres import keeper
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.models import training
from bpm_tasks.models.promotion import automatic
from bpm_tasks.models.registry.versions import OfficeRegistry
from bpm_tasks.pipeline import stages
from bpm_tasks.sensors.events import refresh
from bpm_tasks.sensors.ingest import load

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))
STEPS_SO_FAR = "Steps so far: "
STAGES = {
    "ingestion": (stages, "ingest"),
    "table": (load, "_load_files"),
    "inference": (refresh, "infer_changed_weeks"),
    "migration": (opened, "migrate"),
    "training": (training, "train_mixtures"),
    "calibration": (stages, "calibrate"),
    "registration": (OfficeRegistry, "register_missing"),
    "promotion": (automatic, "promote"),
}


def victim(lab, stage="", step=0, fault="", command="run"):
    return lab.bpm(command, ok=None, before=partial(lie_in_wait, str(lab.root), stage, step, fault))


def steps_of(done):
    return json.loads(done.stdout.split(STEPS_SO_FAR)[-1].splitlines()[0])


def strike(root, fault):
    if fault == "kill":
        os.kill(os.getpid(), 9)
    server = psutil.Process(int(keeper.server_facts(LabFolder.find(root).root / "postgres")[0]))
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def lie_in_wait(root, target, target_step, fault):
    """Call it in the process that is about to run the command."""
    active, steps = [], Counter()

    def step(*_):
        for stage in set(active):
            steps[stage] += 1
            if (stage, steps[stage]) == (target, target_step):
                strike(root, fault)

    def counted(stage, function):
        def wrapper(*arguments):
            active.append(stage)
            try:
                result = function(*arguments)
                step()
                return result
            finally:
                active.pop()
                print(f"{STEPS_SO_FAR}{json.dumps(steps)}")

        return wrapper

    def followed_by_a_step(function):
        return lambda *arguments: (function(*arguments), step())[0]

    def on_audit(name, arguments):
        if name in ("open", "os.rename", "os.mkdir") and str(arguments[0]).startswith(root):
            step()

    for stage, (owner, name) in STAGES.items():
        setattr(owner, name, counted(stage, getattr(owner, name)))
    for name in ("copy", "script"):  # These go to the driver, past SQLAlchemy's events.
        setattr(Transaction, name, followed_by_a_step(getattr(Transaction, name)))
    for moment in ("before_cursor_execute", "commit"):
        event.listen(Engine, moment, step)
    progress.logger.addFilter(step)
    sys.addaudithook(on_audit)
