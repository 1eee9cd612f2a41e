"""The `bpm` command, as a process of its own.

Most of a command's time goes on imports. So the process is forked from one that has done them,
unless a test needs one that is `fresh`, as some libraries read the environment when imported.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bpm_tasks.cli import main
from bpm_tasks.pipeline.preloaded import task_modules

BIN = Path(sys.executable).parent
TIMEOUT_S = 600
# TensorFlow can be forked as long as it has run nothing.
_FOR_TRAINING = "bpm_tasks.method.network.mixture", "bpm_tasks.method.network.ranking"
_FORKS = multiprocessing.get_context("forkserver")


def import_ahead(*modules):
    """What the commands get for nothing. It has no effect after the first command."""
    _FORKS.set_forkserver_preload([*modules, "pytest", __name__])


import_ahead(*task_modules(), *_FOR_TRAINING, "tests.first_use")


def bpm(*words, ok=True, cwd=".", env=None, fresh=False, before=None):
    """`before` is called in the new process, ahead of the command."""
    command = [str(BIN / "bpm"), *map(str, words)]
    if not fresh:
        done = _forked(command, Path(cwd).resolve(), dict(env or os.environ), before)
    else:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=TIMEOUT_S, cwd=cwd, env=env
        )
    assert "Traceback" not in done.stderr, done.stderr
    assert ok is None or (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def _forked(command, cwd, environment, before):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = Path(scratch, "stdout"), Path(scratch, "stderr")
        process = _FORKS.Process(target=_run, args=(command, cwd, environment, before, outputs))
        process.start()
        process.join(TIMEOUT_S)
        process.kill()
        shown, said = (output.read_text() for output in outputs)
    return subprocess.CompletedProcess(command, process.exitcode, shown, said)


def _run(command, cwd, environment, before, outputs):
    gc.freeze()  # Or a collection would copy every page that this process shares.
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = command
    if before:
        before()
    main()
