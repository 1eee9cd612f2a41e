"""Loading what is new in a source, and reading again what the settings have changed."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import TypeVar

from bpm_tasks._util import progress
from bpm_tasks._util.errors import Unavailable
from bpm_tasks.exports import MAX_EXPORT_BYTES
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.ingest.archive import Archive
from bpm_tasks.sensors.ingest.interpret import Interpreter, Outcome
from bpm_tasks.sensors.ingest.remote import Credentials
from bpm_tasks.sensors.ingest.sources import Source, SourceFile
from bpm_tasks.sensors.ingest.store import remove, store

Item = TypeVar("Item")
Result = TypeVar("Result")

READERS = 2
FILES_AHEAD = 8


@dataclass
class LoadCounts:
    loaded: int = 0
    readings: int = 0
    waiting: int = 0  # Files that were still being written.
    rejected: dict[str, str] = field(default_factory=dict)

    def add(self, outcome: Outcome) -> None:
        self.loaded += outcome.state == "loaded"
        self.readings += sum(len(channel.times_ms) for _, channel in outcome.channels)
        if outcome.reason:
            self.rejected[outcome.entry.paths[0]] = outcome.reason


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
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    with lab.warehouse.lock("ingest"):
        seen = {row.path: row.stamp for row in lab.warehouse.rows("ingest.seen", source=written)}
        try:
            source = Source(lab.folder, written, credentials)
            listing = source.listing()
            fresh = [file for file in listing.values() if seen.get(file.path) != file.stamp]
            ready = source.settled(fresh)
        except Exception as error:  # Each fsspec backend raises its own kinds.
            raise Unavailable(f"The source {written} cannot be listed: {error}") from error
        counts.waiting += len(fresh) - len(ready)
        lab.warehouse.run("ingest.forget_files", source=written, paths=[*seen.keys() - listing])
        known = {row.sha256 for row in lab.warehouse.rows("ingest.exports")} if ready else set()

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
            sha256 = archive.add(content, file.path)
            if sha256 in known:
                return _Taken(file, sha256)
            return _Taken(file, sha256, interpreter.interpret(archive.entry(sha256), content))

        for taken in _read_ahead(take, ready, "Loading exports"):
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
                transaction.run(
                    "ingest.see_file",
                    source=written,
                    path=taken.file.path,
                    stamp=taken.file.stamp,
                    sha256=taken.sha256,
                    problem=taken.problem,
                )


def apply_settings(lab: Lab, counts: LoadCounts) -> None:
    """Tell the warehouse where the loggers are, and reread the files that `lab.toml` affects."""
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    with lab.warehouse.lock("ingest"):
        with lab.warehouse.transaction() as transaction:
            transaction.run(
                "ingest.set_offices",
                offices=list(lab.settings.offices),
                timezone=lab.settings.timezone,
                quiet_after=timedelta(days=lab.settings.quiet_after_days),
                sources=list(lab.settings.sources),
            )
            for stay in lab.settings.placements():
                transaction.run(
                    "ingest.add_placement",
                    office=stay.office,
                    place=stay.logger.place,
                    logger=stay.logger.key,
                    since=stay.since,
                    until=stay.until,
                    occupancy_timeout_s=stay.logger.occupancy_timeout_s,
                )
        for sha256, paths in lab.warehouse.rows("ingest.renamed"):
            archive.describe(replace(archive.entry(sha256), paths=tuple(paths)))
            lab.warehouse.run("ingest.rename", sha256=sha256, paths=paths)
        outdated = [
            row.sha256
            for row in lab.warehouse.rows("ingest.exports")
            if row.read_key != interpreter.read_key(row.paths, row.serials)
        ]
        load_archived(lab, outdated, counts)


def load_archived(lab: Lab, hashes: Sequence[str], counts: LoadCounts) -> None:
    """Read these files from the archive. The caller holds the ingest lock."""
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)

    def reread(sha256: str) -> Outcome:
        entry = archive.entry(sha256)
        return interpreter.interpret(entry, archive.content(entry))

    for outcome in _read_ahead(reread, hashes, "Reading the archive"):
        with lab.warehouse.transaction() as transaction:
            remove(transaction, outcome.entry.sha256)
            store(transaction, outcome)
        counts.add(outcome)


def _read_ahead(
    work: Callable[[Item], Result], items: Sequence[Item], step: str
) -> Iterator[Result]:
    """Results in order, made just ahead of their use, so that memory does not grow with `items`."""
    with ThreadPoolExecutor(READERS) as pool:
        pending: deque[Future[Result]] = deque(
            pool.submit(work, item) for item in items[:FILES_AHEAD]
        )
        for index in range(len(items)):
            progress.report(step, index / len(items))
            pending.extend(pool.submit(work, item) for item in items[index + FILES_AHEAD :][:1])
            yield pending.popleft().result()
