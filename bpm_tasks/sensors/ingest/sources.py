"""Listing and reading a source, a folder or an fsspec URL, without ever writing to it."""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import IO, Any, NamedTuple

from fsspec.implementations.local import LocalFileSystem

from bpm_tasks._util.buffers import CHUNK_BYTES, buffered, size_of
from bpm_tasks.lab.folder import OUTPUT_FOLDERS, LabFolder
from bpm_tasks.sensors.ingest import remote

SETTLE_S = 2.0
# What editors, browsers and file managers leave beside the user's files.
_LITTER_BEGINNINGS, _LITTER_ENDINGS = (".", "~$"), (".tmp", ".part", ".crdownload")
_LITTER_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


class SourceFile(NamedTuple):
    path: str  # Below the source, fit to store and show.
    location: str
    size: int
    modified: float
    stamp: str


class _LocalFiles(LocalFileSystem):  # type: ignore[misc]
    def ls(self, path: str, **_: Any) -> Iterator[dict[str, Any]]:
        """Just what a listing needs, which on a campus takes a third of the time."""
        with os.scandir(path) as entries:
            for entry in entries:
                try:
                    yield (
                        _facts_of(entry)
                        if entry.is_file(follow_symlinks=False)
                        else self.info(entry)
                    )
                except FileNotFoundError:  # It was renamed or removed just now.
                    continue


def _facts_of(file: os.DirEntry[str]) -> dict[str, Any]:
    facts = file.stat()
    return {
        "name": file.path,
        "type": "file",
        "size": facts.st_size,
        "mtime": facts.st_mtime,
        "created": getattr(facts, "st_birthtime", facts.st_ctime),
    }


class Source:
    def __init__(self, lab: LabFolder, written: str, credentials: remote.Credentials) -> None:
        self._one_at_a_time = threading.Lock()  # Not every file system can be shared by threads.
        if "://" in written:
            self._files, self._root = remote.connect(written, credentials)
        else:
            self._files, self._root = _LocalFiles(), str(lab.path(written).resolve())
        experiments = [o.experiment for o in lab.settings.offices.values() if o.experiment]
        self._own = {str(lab.path(name)) for name in ("lab.toml", *OUTPUT_FOLDERS, *experiments)}

    def close(self) -> None:
        if hasattr(self._files, "close"):
            self._files.close()

    def listing(self) -> dict[str, SourceFile]:
        self._files.invalidate_cache()
        root = self._files.info(self._root)  # Some file systems list a missing folder as empty.
        found = (
            self._below(self._root, (root.get("ino"),))
            if root["type"] == "directory"
            else [self._describe(root)]
        )
        return {file.path: file for file in found}

    def _below(self, folder: str, above: tuple[object, ...]) -> Iterator[SourceFile]:
        """Links are followed, except back to a folder above."""
        for info in self._files.ls(folder, detail=True):
            name = info["name"].rstrip("/")
            if name == folder or self._is_ignored(name):
                continue
            if info.get("islink") or info["type"] == "link":
                if not self._files.exists(name):
                    continue
                info = self._files.info(name)
            if info["type"] == "file":
                yield self._describe(info)
            elif info["type"] == "directory" and (identity := info.get("ino", name)) not in above:
                yield from self._below(name, (*above, identity))

    def settled(self, files: list[SourceFile]) -> list[SourceFile]:
        """The files that are not being written. It watches the freshest for a moment to tell."""
        age_s = time.time() - max((file.modified for file in files), default=0)
        if age_s >= SETTLE_S:
            return files
        time.sleep(SETTLE_S - max(age_s, 0))
        now = self.listing()
        return [file for file in files if now.get(file.path) == file]

    def read(self, file: SourceFile) -> IO[bytes] | None:
        """The file's bytes, or None if it has changed or gone since it was listed."""
        try:
            with self._one_at_a_time:
                self._files.invalidate_cache()
                content = buffered(
                    self._files.cat_file(
                        file.location, start=at, end=min(at + CHUNK_BYTES, file.size)
                    )
                    for at in range(0, file.size, CHUNK_BYTES)
                )
                after = self._describe(self._files.info(file.location))
        except FileNotFoundError:
            return None
        if after.stamp == file.stamp and size_of(content) == file.size:
            return content
        content.close()
        return None

    def _is_ignored(self, location: str) -> bool:
        name = location.rpartition("/")[2].lower()
        is_litter = name.startswith(_LITTER_BEGINNINGS) or name.endswith(_LITTER_ENDINGS)
        return is_litter or name in _LITTER_NAMES or location in self._own

    def _describe(self, info: Mapping[str, Any]) -> SourceFile:
        location = info["name"]
        path = location[len(self._root.rstrip("/")) :].lstrip("/") or location.rpartition("/")[2]
        modified = info.get("mtime") or info.get("LastModified") or 0
        if isinstance(modified, datetime):
            modified = modified.timestamp()
        return SourceFile(
            path if path.isascii() else path.encode(errors="backslashreplace").decode(),
            location,
            info["size"],
            modified,
            str(info.get("ETag") or (info["size"], modified, info.get("created"))),
        )
