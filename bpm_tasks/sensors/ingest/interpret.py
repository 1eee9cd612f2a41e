"""An archived file as `lab.toml` has it read: as sensor tables, or else as a HOBO export."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import IO, TYPE_CHECKING, Protocol

from bpm_tasks._util.digests import digest
from bpm_tasks.exports import ExportError
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.sensors.ingest.archive import Entry
from bpm_tasks.sensors.ingest.clocks import LabClocks
from bpm_tasks.sensors.ingest.hobo import HoboReader
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.tables.limits import TABLE_READER_VERSION

if TYPE_CHECKING:
    from bpm_tasks.sensors.ingest.tables import TablesReader


class Reader(Protocol):
    max_bytes: int

    def read(self, entry: Entry, content: IO[bytes]) -> Outcome:
        """May refuse the file with an `ExportError`."""

    def settings_for(self, paths: Sequence[str], serials: Sequence[str]) -> Sequence[object]:
        """All that bears on how a file with these names and serials is read."""


class Interpreter:
    def __init__(self, settings: LabSettings) -> None:
        self._settings, self._clocks = settings, LabClocks(settings)
        self._hobo = HoboReader(settings, self._clocks)

    @cached_property
    def tables(self) -> TablesReader:
        from bpm_tasks.sensors.ingest.tables import TablesReader

        return TablesReader(self._settings, self._clocks)

    def reader(self, paths: Sequence[str]) -> Reader:
        return self.tables if self._settings.tables_of(paths) else self._hobo

    def interpret(self, entry: Entry, content: IO[bytes]) -> Outcome:
        outcome = Outcome(entry, "withdrawn")
        if not entry.withdrawn:
            try:
                content.seek(0)
                outcome = self.reader(entry.paths).read(entry, content)
            except ExportError as error:
                outcome = Outcome(entry, "rejected", reason=str(error))
        return replace(outcome, read_key=self.read_key(entry.paths, outcome.serials))

    @cached_property
    def fingerprint(self) -> str:
        """While this stays the same, so does the `read_key` of a file that keeps its names."""
        lab = self._settings
        return digest(
            self._hobo.settings_for([""], []),  # It has the reader's version.
            TABLE_READER_VERSION,
            lab.model_dump(include={"sources", "tables"}),
            [office.model_dump(include={"loggers"}) for office in lab.offices.values()],
        )

    def read_key(self, paths: Sequence[str], serials: Sequence[str]) -> str:
        """Changes just when the file has to be read again."""
        return digest(*self.reader(paths).settings_for(paths, serials))
