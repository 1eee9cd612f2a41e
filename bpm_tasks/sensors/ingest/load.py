"""Loading what is new in a source."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial

from bpm_tasks._util.errors import Unavailable
from bpm_tasks._util.threads import meanwhile, work_ahead
from bpm_tasks.exports import MAX_EXPORT_BYTES
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.interpret import Interpreter
from bpm_tasks.sensors.ingest.keeper import Keeper
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.ingest.remote import Credentials
from bpm_tasks.sensors.ingest.sources import Source, SourceFile
from bpm_tasks.sensors.tables.limits import MAX_TABLE_BYTES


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
    interpreter = Interpreter(lab.settings)
    ask_seen = partial(lab.warehouse.value, "ingest.seen", source=written)
    unread = {row.path for row in lab.warehouse.rows("ingest.unread", source=written)}

    def is_fresh(file: SourceFile) -> bool:
        if seen.get(file.path) != file.stamp:
            return True
        # One that was too large for a HOBO export may have become a table's since.
        return file.path in unread and MAX_EXPORT_BYTES < file.size <= _limit(interpreter, file)

    with ExitStack() as cleanup:
        # Outside the lock, so that a slow server holds up no other source.
        with meanwhile(ask_seen) as asked, _listing(written):
            source = cleanup.enter_context(closing(Source(lab.folder, written, credentials)))
            listing = source.listing()
        seen = asked.result()
        fresh = sorted(filter(is_fresh, listing.values()))
        with _listing(written):
            ready = source.settled(fresh)
        counts.waiting += len(fresh) - len(ready)
        with lab.warehouse.lock("ingest"):
            lab.warehouse.run("ingest.forget_files", source=written, paths=[*seen.keys() - listing])
            if ready:
                _load_files(lab, written, source, ready, counts)


@contextmanager
def _listing(written: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each fsspec backend raises its own kinds.
        raise Unavailable(f"The source {written} cannot be listed: {error}") from error


def _limit(interpreter: Interpreter, file: SourceFile) -> int:
    return interpreter.reader([file.path]).max_bytes


def _load_files(
    lab: Lab, written: str, source: Source, files: list[SourceFile], counts: LoadCounts
) -> None:
    keeper = Keeper(lab, counts)
    archive, interpreter = keeper.archive, keeper.interpreter
    stored: set[str | None] = set()  # Two files of one source may have the same content.
    withdrawn = {row.sha256 for row in lab.warehouse.rows("ingest.withdrawn")}
    lost = {row.sha256 for row in lab.warehouse.rows("archive.lost")}

    def take(file: SourceFile) -> _Taken | None:
        if file.size > _limit(interpreter, file):
            limits = (
                f"HOBO exports of up to {MAX_EXPORT_BYTES >> 20} MB are read, and `[tables]` of "
                f"up to {MAX_TABLE_BYTES >> 30} GB"
            )
            return _Taken(file, problem=f"It is too large. {limits}: export it in parts.")
        try:
            content = source.read(file)
        except PermissionError:
            return _Taken(file, problem="Its permissions do not let this user read it.")
        except Exception as error:
            raise Unavailable(f"{file.path} in {written} cannot be read: {error}") from error
        if content is None:
            return None
        with content:
            sha256 = archive.add(content, file.path, lost, withdrawn)
            if sha256 in keeper.forgotten or lab.warehouse.row("ingest.exports", hashes=[sha256]):
                return _Taken(file, sha256)
            return _Taken(file, sha256, interpreter.interpret(archive.entry(sha256), content))

    for taken in work_ahead(take, files, "Loading exports"):
        if taken is None:
            counts.waiting += 1
            continue
        new = (
            taken.outcome
            if taken.sha256 not in stored and taken.sha256 not in keeper.forgotten
            else None
        )
        stored.add(taken.sha256)
        with keeper.storing(new) if new else lab.warehouse.transaction() as transaction:
            if taken.problem:
                counts.rejected[taken.file.path] = taken.problem
            if taken.sha256 in lost:
                transaction.run("archive.mended", sha256=taken.sha256)
            transaction.run(
                "ingest.see_file",
                source=written,
                path=taken.file.path,
                stamp=taken.file.stamp,
                sha256=None if taken.sha256 in keeper.forgotten else taken.sha256,
                problem=taken.problem,
            )
