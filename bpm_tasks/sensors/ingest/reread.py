"""Keeping the warehouse, the archive and `lab.toml` in step.

Whichever of the warehouse and the archive has lost a file gets it back: the warehouse from the
archive, and the archive from a source that still holds it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bpm_tasks._util import progress
from bpm_tasks._util.buffers import size_of
from bpm_tasks._util.threads import meanwhile, work_ahead
from bpm_tasks.exports.limits import SATURATES_LUX
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.output import output
from bpm_tasks.lab.warehouse.database import Row
from bpm_tasks.sensors.ingest.archive import Archive, Entry, LostCopyError
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.interpret import Interpreter
from bpm_tasks.sensors.ingest.keeper import Keeper
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.ingest.settle import settle_tables

_EMPTIED = (
    "The warehouse was empty, so its readings are loaded again from the archive. Its models, "
    "decisions and pins are lost, and only a backup has them: `bpm restore`."
)


def compare_with_archive(lab: Lab, counts: LoadCounts) -> None:
    """Load what only the archive has, and note what it lacks, for the sources to supply."""
    with lab.warehouse.lock("ingest"):
        archive = Archive(lab.folder)
        stamp = archive.stamp()
        if lab.warehouse.value("archive.is_as_compared", stamp=stamp):
            return
        with meanwhile(partial(lab.warehouse.value, "ingest.hashes")) as asked:
            copies, entries = archive.hashes()
        known = set(asked.result().split())
        lost = dict(lab.warehouse.rows("archive.lost"))
        missing = (known - copies) | (entries - copies)
        for sha256 in missing - {each for each in lost if lost[each] == "missing"}:
            _note_lost(lab, archive, sha256, _exports(lab, [sha256]).get(sha256), "missing")
        damaged = {each for each in lost.keys() & copies if lost[each] == "damaged"}
        for sha256 in lost.keys() - missing - damaged:  # Put back, or deleted for good, by hand.
            lab.warehouse.run("archive.mended", sha256=sha256)
        if copies and not known and output(lab.folder, "reports").names():
            progress.tell(_EMPTIED)
            lab.warehouse.run("alerts.add_notice", line=_EMPTIED)
        load_archived(lab, sorted(((copies - known) | (copies - entries)) - damaged), counts)
        lab.warehouse.run("archive.compared", stamp=stamp)


def verify_copies(lab: Lab) -> None:
    """Note each copy that cannot be read back, while its source may still have the file."""
    archive = Archive(lab.folder)
    with lab.warehouse.lock("ingest"):
        copies, _ = archive.hashes()
        for row in lab.warehouse.rows("ingest.exports", hashes=None):
            try:
                archive.content(row.sha256).close()
            except LostCopyError:
                problem = "damaged" if row.sha256 in copies else "missing"
                _note_lost(lab, archive, row.sha256, row, problem)


def apply_settings(lab: Lab, counts: LoadCounts) -> None:
    """Tell the warehouse where the loggers are, and reread the files that `lab.toml` affects."""
    archive, interpreter = Archive(lab.folder), Interpreter(lab.settings)
    with lab.warehouse.lock("ingest"):
        _store_placements(lab)
        for sha256, paths in lab.warehouse.rows("ingest.renamed"):
            with suppress(LostCopyError):
                archive.describe(replace(archive.entry(sha256), paths=tuple(paths)))
            lab.warehouse.run("ingest.rename", sha256=sha256, paths=paths)
        unchecked = lab.warehouse.rows("ingest.unchecked", settings=interpreter.fingerprint)
        sound, outdated = list[str](), list[str]()
        for sha256, paths, serials, key in unchecked:
            (sound if key == interpreter.read_key(paths, serials) else outdated).append(sha256)
        lab.warehouse.run("ingest.mark_checked", settings=interpreter.fingerprint, hashes=sound)
        load_archived(lab, outdated, counts)
        if lab.settings.tables:
            load_archived(lab, [row.sha256 for row in lab.warehouse.rows("tables.revive")], counts)
            settle_tables(lab)


def load_archived(lab: Lab, hashes: Sequence[str], counts: LoadCounts) -> None:
    """Read these files from the archive. The caller holds the ingest lock.

    A file whose copy is lost keeps the readings that it has.
    """
    if not hashes:
        return
    keeper = Keeper(lab, counts)
    archive, interpreter, known = keeper.archive, keeper.interpreter, _exports(lab, hashes)

    def reread(sha256: str) -> Outcome | str:
        try:
            content = archive.content(sha256)
        except LostCopyError:
            return sha256
        with content:
            entry = _entry(archive, sha256, size_of(content), known.get(sha256))
            return interpreter.interpret(entry, content)

    for sha256, outcome in zip(
        hashes, work_ahead(reread, hashes, "Reading the archive"), strict=True
    ):
        if sha256 in keeper.forgotten:
            archive.forget(sha256)  # Reading it ahead may have written its entry again.
            continue
        if isinstance(outcome, str):
            _note_lost(lab, archive, outcome, known.get(outcome), "damaged")
            continue
        with keeper.storing(outcome) as transaction:
            before = known.get(outcome.entry.sha256)
            if outcome.reason and before and (before.state == "loaded" or before.was_loaded):
                transaction.run("archive.mark_once_loaded", sha256=before.sha256)


def _exports(lab: Lab, hashes: Sequence[str]) -> dict[str, Row]:
    return {row.sha256: row for row in lab.warehouse.rows("ingest.exports", hashes=list(hashes))}


def _entry(archive: Archive, sha256: str, size: int, known: Row | None) -> Entry:
    """The archive's entry. If that is lost, it is made again from what the warehouse knows."""
    with suppress(LostCopyError):
        return archive.entry(sha256)
    entry = Entry(sha256, size, (f"recovered-{sha256[:8]}",))
    if known:
        entry = Entry(sha256, size, tuple(known.paths), known.state == "withdrawn")
    else:
        progress.tell(
            f"{entry.paths[0]} has lost its name. If it was withdrawn, withdraw it again."
        )
    archive.describe(entry)
    return entry


def _note_lost(lab: Lab, archive: Archive, sha256: str, known: Row | None, problem: str) -> None:
    name = known.paths[0] if known else "a file of unknown name"
    with suppress(LostCopyError):
        name = archive.entry(sha256).paths[0]
    lab.warehouse.run("archive.add_lost", sha256=sha256, file=name, problem=problem)


def _store_placements(lab: Lab) -> None:
    with lab.warehouse.transaction() as transaction:
        transaction.run(
            "ingest.set_offices",
            offices=list(lab.settings.offices),
            timezone=lab.settings.timezone_in_sql,
            quiet_after=timedelta(days=lab.settings.quiet_after_days),
            sources=list(lab.settings.sources),
        )
        rows = (
            (
                stay.office,
                stay.logger.place,
                stay.logger.key,
                stay.since,
                stay.until,
                stay.logger.occupancy_timeout_s,
                stay.logger.table,
                stay.logger.sensor,
                stay.logger.saturates_lux if stay.logger.table else SATURATES_LUX,
            )
            for stay in lab.settings.placements
        )
        transaction.insert("ingest.add_placements", rows)
