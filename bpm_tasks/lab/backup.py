"""A whole lab as one zip file: its folder, with SQL dumps in place of the cluster."""

import os
import shutil
import stat
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.paths import is_there
from bpm_tasks.lab.folder import OUTPUT_FOLDERS, LabFolder
from bpm_tasks.lab.opened import SHARED_SERVERS, Lab
from bpm_tasks.lab.postgres.cluster import Cluster, running_cluster
from bpm_tasks.lab.postgres.programs import program

DATABASES = ("warehouse", "mlflow", "airflow")
_LEFT_OUT = ("postgres", "airflow/logs")
_SCRATCH_PREFIX = ".bpm-backup-"
_IN_EVERY_BACKUP = "databases/warehouse"


def back_up(lab: Lab, file: Path) -> list[str]:
    """Returns a line on each of the user's things that the backup lacks.

    It waits for loading, registration and promotion to pause, so the parts agree.
    """
    if elsewhere := [name for name in SHARED_SERVERS if os.environ.get(name)]:
        raise UserError(
            f"{elsewhere[0]} is set, so part of this lab is on a server that a backup would miss. "
            "Back that up with its own tools."
        )
    if file.exists():
        raise UserError(f"{file} exists. Choose a new name.")
    root, offices, left_out = lab.folder.root, sorted(lab.settings.offices), _outside(lab.folder)
    with ExitStack() as held:
        pause = held.enter_context(lab.warehouse.transaction())
        for name in ("promotion", "registry"):
            for office in offices:
                pause.lock(name, office)
        pause.lock("ingest")
        scratch = Path(
            held.enter_context(tempfile.TemporaryDirectory(dir=file.parent, prefix=_SCRATCH_PREFIX))
        )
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
            for path in _contents(root, root, left_out):
                packed.write(path, "lab" / path.relative_to(root))
        (scratch / "backup").chmod(0o600)
        (scratch / "backup").rename(file)
    return left_out


def restore(file: Path, folder: Path) -> None:
    """The lab appears in `folder` whole, or not at all."""
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{folder} is not empty. Restore into a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}-{os.getpid()}")
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch, ExitStack() as undo:
        progress.report("Unpacking the backup")
        _unpack(file, Path(scratch))
        undo.callback(shutil.rmtree, Path(scratch, "lab").rename(draft), ignore_errors=True)
        progress.report("Restoring the databases")
        with running_cluster(LabFolder(draft).private("postgres")) as cluster:
            for dump in Path(scratch, "databases").iterdir():
                cluster.database(dump.name)
                # Roles belong to a cluster, so the new one has none of those that grants name.
                options = "--no-owner", "--no-acl", "--exit-on-error"
                _client(cluster, "pg_restore", dump.name, *options, str(dump))
        draft.rename(folder)


def _unpack(file: Path, scratch: Path) -> None:
    try:
        with ZipFile(file) as packed:
            if _IN_EVERY_BACKUP not in packed.namelist():
                raise UserError(f"{file} was not made by `bpm backup`.")
            (scratch / "lab").mkdir(mode=0o700)  # Release 0.1.0 did not record this one's mode.
            modes = {
                Path(packed.extract(member, scratch)): stat.S_IMODE(member.external_attr >> 16)
                for member in packed.infolist()
            }
    except (BadZipFile, zlib.error, EOFError) as error:
        raise UserError(f"{file} is no backup, or is damaged: {error}") from None
    for path, mode in sorted(modes.items(), reverse=True):
        is_ours = any(path.is_relative_to(scratch / "lab" / name) for name in OUTPUT_FOLDERS)
        path.chmod(mode & (0o700 if is_ours else 0o777) | (0o700 if path.is_dir() else 0))


def _outside(lab: LabFolder) -> list[str]:
    def is_outside(written: str) -> bool:
        return "://" in written or not Path(os.path.normpath(lab.path(written))).is_relative_to(
            lab.root
        )

    experiments = {office.experiment for office in lab.settings.offices.values()}
    return [
        f"the source {source}, which is outside the lab. The archive has all that it loaded."
        for source in lab.settings.sources
        if is_outside(source)
    ] + [
        f"the experiment {file}, which is outside the lab. The archive has a copy."
        for file in sorted(filter(None, experiments))
        if is_outside(file)
    ]


def _contents(path: Path, root: Path, left_out: list[str]) -> Iterator[Path]:
    """A linked file is copied. A linked folder is copied only if it is one of the product's."""
    name = path.relative_to(root)
    if str(name) in _LEFT_OUT or path.name.startswith(_SCRATCH_PREFIX):
        return
    is_ours = bool(name.parts) and name.parts[0] in OUTPUT_FOLDERS
    if not is_there(path) and path.is_symlink():
        if is_ours:
            raise UserError(f"{path} is a link to {path.readlink()}, which is not there.")
        left_out.append(f"{name}, a link to nothing.")
    elif path.is_file() and _is_backup(path):
        left_out.append(f"{name}, an earlier backup.")
    elif path.is_file():
        yield path
    elif path.is_symlink() and (not is_ours or path.resolve() in path.parent.resolve().parents):
        left_out.append(f"{name}, a link to {path.resolve()}.")
    elif path.is_dir():
        yield path
        for inside in sorted(path.iterdir()):
            yield from _contents(inside, root, left_out)


def _is_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as packed:
            return _IN_EVERY_BACKUP in packed.namelist()
    except BadZipFile:
        return False


def _client(cluster: Cluster, name: str, database: str, *options: str) -> None:
    tool = program(name, major=int((cluster.folder / "data/PG_VERSION").read_text()))
    done = subprocess.run(
        [tool, f"--dbname={cluster.dsn(database)}", *options], capture_output=True, text=True
    )
    if done.returncode:
        raise UserError(f"{name} failed on the {database} database: {done.stderr.strip()}")
