"""Loading what is new in a source."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from bpm_tasks._util.errors import Unavailable
from bpm_tasks._util.threads import work_ahead
from bpm_tasks.exports import MAX_EXPORT_BYTES
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.ingest.archive import Archive
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.interpret import Interpreter, Outcome
from bpm_tasks.sensors.ingest.remote import Credentials
from bpm_tasks.sensors.ingest.sources import Source, SourceFile
from bpm_tasks.sensors.ingest.store import store


@dataclass(frozen=True)
class _Taken:
    file: SourceFile
    sha256: str | None = None
    outcome: Outcome | None = None  # None if the warehouse has this content already.
    problem: str | None = None


def load_source(
    lab: Lab, written: str, counts: LoadCounts, credentials: Credentials | None = None
) -> None:
    """Archive and load the files of one source that are new or have changed."""
    try:
        _load_source(lab, written, counts, credentials or {})
    except Unavailable as error:
        lab.warehouse.run("ingest.set_source_problem", source=written, problem=str(error))
        raise
    lab.warehouse.run("ingest.set_source_problem", source=written, problem=None)


def _load_source(lab: Lab, written: str, counts: LoadCounts, credentials: Credentials) -> None:
    seen = {row.path: row.stamp for row in lab.warehouse.rows("ingest.seen", source=written)}
    with ExitStack() as cleanup:
        try:  # Outside the lock, so that a slow server holds up no other source.
            source = cleanup.enter_context(closing(Source(lab.folder, written, credentials)))
            listing = source.listing()
            fresh = [file for file in listing.values() if seen.get(file.path) != file.stamp]
            ready = source.settled(fresh)
        except Exception as error:  # Each fsspec backend raises its own kinds.
            raise Unavailable(f"The source {written} cannot be listed: {error}") from error
        counts.waiting += len(fresh) - len(ready)
        with lab.warehouse.lock("ingest"):
            lab.warehouse.run("ingest.forget_files", source=written, paths=[*seen.keys() - listing])
            if ready:
                _load_files(lab, written, source, ready, counts)


def _load_files(
    lab: Lab, written: str, source: Source, files: list[SourceFile], counts: LoadCounts
) -> None:
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    exports = lab.warehouse.rows("ingest.exports")
    known = {row.sha256 for row in exports}
    withdrawn = {row.sha256 for row in exports if row.state == "withdrawn"}
    lost = {row.sha256 for row in lab.warehouse.rows("archive.lost")}

    def take(file: SourceFile) -> _Taken | None:
        if file.size > MAX_EXPORT_BYTES:
            limit = f"Exports of up to {MAX_EXPORT_BYTES >> 20} MB are read"
            return _Taken(file, problem=f"It is too large. {limit}: export it in parts.")
        try:
            content = source.read(file)
        except PermissionError:
            return _Taken(file, problem="Its permissions do not let this user read it.")
        except Exception as error:
            raise Unavailable(f"{file.path} in {written} cannot be read: {error}") from error
        if content is None:
            return None
        sha256 = archive.add(content, file.path, lost, withdrawn)
        if sha256 in known:
            return _Taken(file, sha256)
        return _Taken(file, sha256, interpreter.interpret(archive.entry(sha256), content))

    for taken in work_ahead(take, files, "Loading exports"):
        if taken is None:
            counts.waiting += 1
            continue
        with lab.warehouse.transaction() as transaction:
            if taken.outcome and taken.sha256 not in known:
                store(transaction, taken.outcome)
                counts.add(taken.outcome)
                known.add(taken.sha256)
            elif taken.problem:
                counts.rejected[taken.file.path] = taken.problem
            if taken.sha256 in lost:
                transaction.run("archive.mended", sha256=taken.sha256)
            transaction.run(
                "ingest.see_file",
                source=written,
                path=taken.file.path,
                stamp=taken.file.stamp,
                sha256=taken.sha256,
                problem=taken.problem,
            )
