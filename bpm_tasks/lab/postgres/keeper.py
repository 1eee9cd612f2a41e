"""The server's parent, which stops it once no command uses it, however the commands ended.

Three locks in the cluster's folder say all there is to know, and the kernel releases a dead
process's locks: each command shares `users`, the server holds `server`, and whoever starts or
stops the server holds `gate`. Run as a script, so it imports the standard library alone.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

STOP_PATIENCE_S = 20


@contextmanager
def locked(folder: Path, name: str, mode: int = fcntl.LOCK_EX) -> Iterator[BinaryIO]:
    with (folder / f"{name}.lock").open("rb") as file:
        fcntl.flock(file, mode)
        yield file


def is_held(folder: Path, name: str) -> bool:
    try:
        with locked(folder, name, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


def server_facts(folder: Path) -> list[str]:
    """The lines of postmaster.pid: 0 is the process, 4 the socket's folder and 7 the state."""
    try:
        return [line.strip() for line in (folder / "data/postmaster.pid").read_text().splitlines()]
    except FileNotFoundError:
        return []


def stop_if_unused(folder: Path) -> None:
    with locked(folder, "gate"):
        if is_held(folder, "server") and not is_held(folder, "users"):
            with suppress(ProcessLookupError, IndexError):
                _stop(folder, int(server_facts(folder)[0]))


def _stop(folder: Path, server: int) -> None:
    os.kill(server, signal.SIGINT)
    deadline = time.monotonic() + STOP_PATIENCE_S
    while is_held(folder, "server") and time.monotonic() < deadline:
        time.sleep(0.005)  # A lock cannot be awaited with a timeout.
    if is_held(folder, "server"):
        # Asked to stop while it recovers from a crash, PostgreSQL can wait for ever.
        # This signal loses nothing: the next start replays the log.
        os.kill(server, signal.SIGQUIT)
    with locked(folder, "server"):
        pass


def keep(folder: Path, sockets: Path, server_lock: int, command: list[str]) -> None:
    server = subprocess.Popen(command, pass_fds=[server_lock])
    os.close(server_lock)
    while server.poll() is None:
        try:
            server.wait(timeout=1)
        except subprocess.TimeoutExpired:
            try:
                stop_if_unused(folder)
            except OSError:  # The lab was deleted or moved under the server.
                server.send_signal(signal.SIGQUIT)
    if sockets != folder:
        shutil.rmtree(sockets, ignore_errors=True)


if __name__ == "__main__" and os.fork() == 0:  # The fork leaves the caller no child to reap.
    keep(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
