"""A cluster that runs while some command needs it, on a socket that only its owner can reach."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg2
from psycopg2.sql import SQL, Identifier

from bpm_tasks._util.errors import Unavailable, UserError
from bpm_tasks.lab.postgres import keeper
from bpm_tasks.lab.postgres.programs import program, unprivileged
from bpm_tasks.lab.server_failures import server_failure

USER = "bpm"
START_TIMEOUT_S = 120
_LEAST_FREE_BYTES = 32 << 20  # Two files of its write-ahead log.
_SERVER_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_permissions": "0700",
    "max_connections": "200",
    "jit": "off",  # It misjudges unnested arrays, and compiles for longer than the query runs.
    "log_checkpoints": "off",
}
# A socket's path holds about 100 bytes, and it has to pass through URLs unquoted.
_FIT_FOR_A_SOCKET = re.compile(r"[\w./-]{1,80}", re.ASCII)


@dataclass(frozen=True)
class Cluster:
    folder: Path
    sockets: Path

    def url(self, database: str) -> str:
        return f"postgresql+psycopg2://{USER}@/{database}?host={self.sockets}&port=5432"

    def dsn(self, database: str) -> str:
        return f"host={self.sockets} port=5432 user={USER} dbname={database}"

    def databases(self) -> set[str]:
        with closing(psycopg2.connect(self.dsn("postgres"))) as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT datname FROM pg_database")
            return {name for (name,) in cursor}

    def database(self, name: str, prepare: Callable[[str], None] | None = None) -> str:
        """The URL of a database, made if need be.

        `prepare` fills a new one under another name, so a kill leaves no half-made schema.
        """
        with closing(psycopg2.connect(self.dsn("postgres"))) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute("SELECT pg_advisory_lock(hashtext(%s))", [name])
            cursor.execute("SELECT FROM pg_database WHERE datname = %s", [name])
            if not cursor.rowcount:
                draft = f"{name}_draft"
                cursor.execute(
                    SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(Identifier(draft))
                )
                cursor.execute(SQL("CREATE DATABASE {}").format(Identifier(draft)))
                if prepare:
                    prepare(draft)
                cursor.execute(
                    SQL("ALTER DATABASE {} RENAME TO {}").format(*map(Identifier, (draft, name)))
                )
        return self.url(name)


@contextmanager
def running_cluster(folder: Path) -> Iterator[Cluster]:
    """Share the cluster in `folder`, making and starting it if need be. The last out stops it."""
    for name in ("gate", "users", "server"):
        (folder / f"{name}.lock").touch()
    with ExitStack() as cleanup:
        cleanup.callback(keeper.stop_if_unused, folder)
        with keeper.locked(folder, "gate"):
            cleanup.enter_context(keeper.locked(folder, "users", fcntl.LOCK_SH))
            cluster = _await_server(folder)
        try:
            yield cluster
        except Exception as error:
            # With no room for that log, the server crashes, and its clients are not told why.
            if server_failure(error) and (cause := _lack_of_space(folder)):
                raise Unavailable(f"PostgreSQL failed: {cause}") from error
            raise


def _lack_of_space(folder: Path) -> str | None:
    if folder.exists() and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        return f"there is no space left on the disk of {folder}."
    return None


def _await_server(folder: Path) -> Cluster:
    started = False
    deadline = time.monotonic() + START_TIMEOUT_S
    while time.monotonic() < deadline:
        if not keeper.is_held(folder, "server"):
            if started:
                break
            _start(folder)
            started = True
        facts = keeper.server_facts(folder)
        if facts[7:8] == ["ready"]:
            cluster = Cluster(folder, Path(facts[4]))
            # The file outlives a killed server, so only a connection proves anything.
            with suppress(psycopg2.OperationalError):
                psycopg2.connect(cluster.dsn("postgres")).close()
                return cluster
        time.sleep(0.01)
    if cause := _lack_of_space(folder):  # Then its log cannot say so either.
        raise UserError(f"PostgreSQL did not start: {cause}")
    log = folder / "server.log"
    last_words = " ".join(log.read_text(errors="replace").splitlines()[-3:])
    raise UserError(f"PostgreSQL did not start. The end of {log}: {last_words}")


def _start(folder: Path) -> None:
    prefix = unprivileged(folder)
    data = folder / "data"
    if not data.exists():
        _initialise(data, prefix)
    postgres = program("postgres", major=int((data / "PG_VERSION").read_text()))
    # No server holds the lock, so these are left from a crash, or came with a copy of the lab.
    for stale in (data / "postmaster.pid", *folder.glob(".s.PGSQL.*")):
        stale.unlink(missing_ok=True)
    sockets = folder
    if not _FIT_FOR_A_SOCKET.fullmatch(str(folder)):
        sockets = Path(tempfile.mkdtemp(prefix="bpm-", dir="/tmp"))
        os.chown(sockets, folder.stat().st_uid, -1)
    settings = {**_SERVER_SETTINGS, "unix_socket_directories": sockets}
    server = [*prefix, postgres, "-D", data, *(f"--{k}={v}" for k, v in settings.items())]
    with keeper.locked(folder, "server") as lock, (folder / "server.log").open("wb") as log:
        keep = [sys.executable, "-I", "-S", keeper.__file__, folder, sockets, lock.fileno()]
        subprocess.run(
            [str(word) for word in (*keep, *server)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            pass_fds=[lock.fileno()],
            start_new_session=True,
            check=True,
        )


def _initialise(data: Path, prefix: list[str]) -> None:
    for abandoned in data.parent.glob("draft-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    draft = data.with_name(f"draft-{os.getpid()}")
    options = [f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--locale=C"]
    made = subprocess.run(
        [*prefix, str(program("initdb")), *options, str(draft)],
        capture_output=True,
        text=True,
        cwd="/",
    )
    if made.returncode:
        raise UserError(f"PostgreSQL could not make a cluster in {data}: {made.stderr.strip()}")
    draft.rename(data)
