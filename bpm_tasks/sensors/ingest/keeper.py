"""Which files are kept.

A table's file that has grown, or was exported with a longer window, replaces the shorter one.
Otherwise the archive and the warehouse would grow with the square of time.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from bpm_tasks.exports import ExportError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.warehouse.database import Row, Transaction
from bpm_tasks.sensors.ingest.archive import Archive, Entry, LostCopyError
from bpm_tasks.sensors.ingest.counts import LoadCounts
from bpm_tasks.sensors.ingest.interpret import Interpreter
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.ingest.store import remove, store

if TYPE_CHECKING:
    from bpm_tasks.sensors.tables.containment import RowDigests


class Keeper:
    """Stores the files of one ingestion. The caller holds the ingest lock."""

    def __init__(self, lab: Lab, counts: LoadCounts) -> None:
        self.archive, self.interpreter = Archive(lab.folder), Interpreter(lab.settings)
        self.forgotten: set[str] = set()  # The files that have left the archive on the way.
        self._lab, self._counts = lab, counts

    @contextmanager
    def storing(self, outcome: Outcome) -> Iterator[Transaction]:
        """Stores a file in place of its earlier outcome, in one transaction with the caller's."""
        sha256 = outcome.entry.sha256
        holder, held = self._nested(outcome) if outcome.tables else (None, [])
        if holder:
            outcome = replace(outcome, state="replaced", channels=(), tables=(), replaced_by=holder)
        with self._lab.warehouse.transaction() as transaction:
            remove(transaction, sha256)
            for row in held:
                self._take_out(transaction, row, sha256)
            readings = store(transaction, outcome)
            yield transaction
            spares = []
            if holder:
                transaction.run("tables.pass_on_replaced", sha256=sha256, by=holder)
            if holder or held:
                spares = transaction.rows("tables.forget_spares", sha256=holder or sha256)
        self._counts.add(outcome, readings)
        # Last, because a copy that a crash leaves behind is only read and replaced again.
        for spare in spares:
            self.archive.forget(spare.sha256)
            self.forgotten.add(spare.sha256)

    def _take_out(self, transaction: Transaction, held: Row, holder: str) -> None:
        entry = Entry(held.sha256, 0, tuple(held.paths))
        key, rows = self.interpreter.read_key(held.paths, ()), held.table_rows
        remove(transaction, held.sha256)
        store(transaction, Outcome(entry, "replaced", key, table_rows=rows, replaced_by=holder))
        transaction.run("tables.pass_on_replaced", sha256=held.sha256, by=holder)

    def _nested(self, new: Outcome) -> tuple[str | None, list[Row]]:
        """The loaded file that has all the rows of the new one, or else those whose rows it has."""
        file, tables = new.tables[0], [each.table for each in new.tables]
        # Where trends stand side by side, each column of times has its own rows.
        by_time = {self._lab.settings.tables[name].time: name for name in tables}.values()
        own, held = cache(lambda: [self._digests(new.entry.sha256, name) for name in by_time]), []
        for row in self._lab.warehouse.rows(
            "tables.nested_files",
            sha256=new.entry.sha256,
            table=file.table,
            sensors=sorted(file.sensors),
            first_ms=int(file.minutes_ms[0]),
            last_ms=int(file.minutes_ms[-1]),
        ):
            with suppress(LostCopyError, ExportError):  # Then both are kept.
                if self._lab.settings.tables_of(row.paths) == tables:
                    others = [self._digests(row.sha256, name) for name in by_time]
                    pairs = list(zip(own(), others, strict=True))
                    if row.holds_it and all(ours.lie_within(other) for ours, other in pairs):
                        return row.sha256, []
                    if all(other.lie_within(ours) for ours, other in pairs):
                        held.append(row)
        return None, held

    def _digests(self, sha256: str, table: str) -> RowDigests:
        from bpm_tasks.sensors.tables.containment import RowDigests

        with self.archive.content(sha256) as content:
            return RowDigests(self.interpreter.tables.scan(table, content))
