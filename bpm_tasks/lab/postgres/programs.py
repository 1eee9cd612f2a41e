"""Finding PostgreSQL's programs, and running them although they refuse root."""

import os
import pwd
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bpm_tasks._util.errors import UserError

OLDEST_MAJOR = 14
_VERSIONED_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
# In a user namespace of its own, root appears as an ordinary user and keeps its files.
_UNSHARE = ["unshare", "--map-user=65534", "--map-group=65534"]


def _folders() -> Iterator[Path]:
    if on_path := shutil.which("initdb"):
        yield Path(on_path).resolve().parent
    yield Path(sys.prefix, "programs", "bin")
    for pattern in _VERSIONED_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _major(folder: Path) -> int:
    banner = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    return int(found[0]) if (found := re.search(r"\d+", banner)) else 0


def program(name: str, major: int | None = None) -> Path:
    """The path of one of the server's programs, of version `major` if that matters."""
    for folder in _folders():
        if (folder / "initdb").exists():
            found = _major(folder)
            if found == major or (major is None and found >= OLDEST_MAJOR):
                return folder / name
    if major is not None:
        raise UserError(
            f"This lab was made by PostgreSQL {major}, and only that version opens it. Install "
            "it. To move to another version, run `bpm backup` and then `bpm restore`."
        )
    raise UserError(
        f"PostgreSQL {OLDEST_MAJOR} or newer is not installed. Install it (apt install "
        "postgresql, brew install postgresql, or conda-forge's postgresql), then try again."
    )


def unprivileged(folder: Path) -> list[str]:
    """The prefix that runs a server program on `folder` as someone other than root."""
    if os.geteuid() != 0:
        return []
    if folder.stat().st_uid == 0:
        if shutil.which("unshare") and _succeeds([*_UNSHARE, "true"]):
            return _UNSHARE
        account = _service_account()
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, account.pw_uid, account.pw_gid)
    owner = folder.stat()
    prefix = ["setpriv", f"--reuid={owner.st_uid}", f"--regid={owner.st_gid}", "--clear-groups"]
    if not _succeeds([*prefix, "test", "-w", str(folder)]):
        raise UserError(
            f"PostgreSQL refuses to run as root, and no other user can reach {folder}. "
            "Run bpm as an ordinary user, or keep the lab in a folder such as /srv."
        )
    return prefix


def _service_account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
