"""A whole lab as one zip file: its folder, with SQL dumps in place of the cluster."""

import os
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.folder import OUTPUT_FOLDERS
from bpm_tasks.lab.opened import SHARED_SERVERS, Lab
from bpm_tasks.lab.postgres.cluster import Cluster, running_cluster
from bpm_tasks.lab.postgres.programs import program

DATABASES = ("warehouse", "mlflow", "airflow")
_LEFT_OUT = ("postgres", "airflow/logs")


def back_up(lab: Lab, file: Path) -> None:
    """It waits for loading, registration and promotion to pause, so the parts agree."""
    if elsewhere := [name for name in SHARED_SERVERS if os.environ.get(name)]:
        raise UserError(
            f"{elsewhere[0]} is set, so part of this lab is on a server that a backup would miss. "
            "Back that up with its own tools."
        )
    if file.exists():
        raise UserError(f"{file} exists. Choose a new name.")
    root, offices = lab.folder.root, sorted(lab.settings.offices)
    with ExitStack() as held:
        pause = held.enter_context(lab.warehouse.transaction())
        for name in ("promotion", "registry"):
            for office in offices:
                pause.lock(name, office)
        pause.lock("ingest")
        scratch = Path(held.enter_context(tempfile.TemporaryDirectory(dir=file.parent, prefix=".")))
        skipped = {scratch.resolve(), *(root / name for name in _LEFT_OUT)}
        progress.report("Writing the backup")
        with ZipFile(
            scratch / "backup", "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as packed:
            for name in sorted(lab.cluster.databases() & set(DATABASES)):
                dump = scratch / name
                options = "--format=custom", "--compress=0", f"--file={dump}"
                _client(lab.cluster, "pg_dump", name, *options)
                packed.write(dump, f"databases/{name}")
                dump.unlink()
            for path in _contents(root, skipped):
                packed.write(path, "lab" / path.relative_to(root))
        (scratch / "backup").chmod(0o600)
        (scratch / "backup").rename(file)


def restore(file: Path, folder: Path) -> None:
    """The lab appears in `folder` whole, or not at all."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Restore into a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}-{os.getpid()}")
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch, ExitStack() as undo:
        progress.report("Unpacking the backup")
        try:
            with ZipFile(file) as packed:
                packed.extractall(scratch)
        except (BadZipFile, zlib.error, EOFError) as error:
            raise UserError(f"{file} is no backup, or is damaged: {error}") from None
        unpacked = Path(scratch, "lab")
        if not Path(scratch, "databases/warehouse").exists():
            raise UserError(f"{file} was not made by `bpm backup`.")
        for name in OUTPUT_FOLDERS:
            (unpacked / name).mkdir(exist_ok=True)
            for path in (unpacked / name, *(unpacked / name).rglob("*")):
                path.chmod(0o700 if path.is_dir() else 0o600)
        undo.callback(shutil.rmtree, unpacked.rename(draft), ignore_errors=True)
        progress.report("Restoring the databases")
        with running_cluster(draft / "postgres") as cluster:
            for dump in Path(scratch, "databases").iterdir():
                cluster.database(dump.name)
                _client(
                    cluster, "pg_restore", dump.name, "--no-owner", "--exit-on-error", str(dump)
                )
        draft.rename(folder)


def _contents(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    """A linked file is copied. A linked folder lies outside the lab, and is not."""
    for path in sorted(set(folder.iterdir()) - skipped):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield path
            yield from _contents(path, skipped)


def _client(cluster: Cluster, name: str, database: str, *options: str) -> None:
    tool = program(name, major=int((cluster.folder / "data/PG_VERSION").read_text()))
    done = subprocess.run(
        [tool, f"--dbname={cluster.dsn(database)}", *options], capture_output=True, text=True
    )
    if done.returncode:
        raise UserError(f"{name} failed on the {database} database: {done.stderr.strip()}")
