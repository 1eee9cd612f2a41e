"""Keeping the warehouse, the archive and `lab.toml` in step.

Whichever of the warehouse and the archive has lost a file gets it back: the warehouse from the
archive, and the archive from a source that still holds it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from bpm_tasks._util import progress
from bpm_tasks._util.threads import work_ahead
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.output import output
from bpm_tasks.lab.warehouse.database import Row
from bpm_tasks.sensors.ingest.archive import Archive, Entry, LostCopyError
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.interpret import Interpreter, Outcome
from bpm_tasks.sensors.ingest.store import remove, store

_EMPTIED = (
    "The warehouse was empty, so its readings are loaded again from the archive. Its models, "
    "decisions and pins are lost, and only a backup has them: `bpm restore`."
)


def compare_with_archive(lab: Lab, counts: LoadCounts) -> None:
    """Load what only the archive has, and note what it lacks, for the sources to supply."""
    with lab.warehouse.lock("ingest"):
        copies, entries = Archive(lab.folder).hashes()
        known = {row.sha256 for row in lab.warehouse.rows("ingest.exports")}
        lost = {row.sha256 for row in lab.warehouse.rows("archive.lost")}
        lab.warehouse.run(
            "archive.set_missing", missing=list(known - copies), gone=list(lost - known - copies)
        )
        if copies and not known and output(lab.folder, "reports").names():
            progress.tell(_EMPTIED)
            lab.warehouse.run("alerts.add_notice", line=_EMPTIED)
        unread, undescribed = (copies & entries) - known, (copies & known) - entries
        load_archived(lab, sorted((unread | undescribed) - lost), counts)


def apply_settings(lab: Lab, counts: LoadCounts) -> None:
    """Tell the warehouse where the loggers are, and reread the files that `lab.toml` affects."""
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    with lab.warehouse.lock("ingest"):
        _store_placements(lab)
        for sha256, paths in lab.warehouse.rows("ingest.renamed"):
            with suppress(LostCopyError):
                archive.describe(replace(archive.entry(sha256), paths=tuple(paths)))
            lab.warehouse.run("ingest.rename", sha256=sha256, paths=paths)
        outdated = [
            row.sha256
            for row in lab.warehouse.rows("ingest.exports")
            if not row.is_lost and row.read_key != interpreter.read_key(row.paths, row.serials)
        ]
        load_archived(lab, outdated, counts)


def load_archived(lab: Lab, hashes: Sequence[str], counts: LoadCounts) -> None:
    """Read these files from the archive. The caller holds the ingest lock.

    A file whose copy is lost keeps the readings that it has.
    """
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    known = {row.sha256: row for row in lab.warehouse.rows("ingest.exports")} if hashes else {}

    def reread(sha256: str) -> Outcome | str:
        try:
            content = archive.content(sha256)
            entry = _entry(archive, sha256, len(content), known.get(sha256))
        except LostCopyError:
            return sha256
        return interpreter.interpret(entry, content)

    for outcome in work_ahead(reread, hashes, "Reading the archive"):
        if isinstance(outcome, str):
            name = known[outcome].paths[0] if outcome in known else _name_in(archive, outcome)
            lab.warehouse.run("archive.add_damaged", sha256=outcome, file=name)
            continue
        with lab.warehouse.transaction() as transaction:
            remove(transaction, outcome.entry.sha256)
            store(transaction, outcome)
        counts.add(outcome)


def _entry(archive: Archive, sha256: str, size: int, known: Row | None) -> Entry:
    """The archive's entry, made again from the warehouse's row if it is lost."""
    try:
        return archive.entry(sha256)
    except LostCopyError:
        if known is None:
            raise
    archive.describe(entry := Entry(sha256, size, tuple(known.paths), known.state == "withdrawn"))
    return entry


def _name_in(archive: Archive, sha256: str) -> str:
    try:
        return archive.entry(sha256).paths[0]
    except LostCopyError:
        return "a file of unknown name"


def _store_placements(lab: Lab) -> None:
    with lab.warehouse.transaction() as transaction:
        transaction.run(
            "ingest.set_offices",
            offices=list(lab.settings.offices),
            timezone=lab.settings.timezone_in_sql,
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
