"""Reading a file as each table whose `files` it fits."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.sensors.ingest.archive import Entry
from bpm_tasks.sensors.ingest.clocks import LabClocks, future_reason
from bpm_tasks.sensors.ingest.outcome import Outcome
from bpm_tasks.sensors.tables.limits import MAX_TABLE_BYTES, TABLE_READER_VERSION

if TYPE_CHECKING:
    from bpm_tasks.sensors.tables.scan import Scan


class TablesReader:
    max_bytes = MAX_TABLE_BYTES

    def __init__(self, settings: LabSettings, clocks: LabClocks) -> None:
        self._settings, self._clocks = settings, clocks
        sensors = {one.key: one for one in settings.sensors()}.values()
        self._loggers = {
            name: [one for one in sensors if one.table == name] for name in settings.tables
        }
        self._digests = {
            name: digest(
                table.model_dump(exclude={"files", "silent_after_min"}),
                sorted(
                    (one.key, one.quantity, one.unit, clocks.of(one.key))
                    for one in self._loggers[name]
                ),
            )
            for name, table in settings.tables.items()
        }

    def read(self, entry: Entry, content: IO[bytes]) -> Outcome:
        from bpm_tasks.sensors.tables.reader import TableFile

        files = tuple(
            TableFile(
                name, self._settings.tables[name], self.scan(name, content), self._loggers[name]
            )
            for name in self._settings.tables_of(entry.paths)
        )
        if future := future_reason(max(file.minutes_ms[-1] for file in files)):
            return Outcome(entry, "rejected", reason=future)
        channels = (
            (key, self._clocks.on_true_time(key, channel))
            for file in files
            for key, channel in file.channels()
        )
        return Outcome(entry, "loaded", channels=channels, tables=files, table_rows=files[0].rows)

    def scan(self, name: str, content: IO[bytes]) -> Scan:
        from bpm_tasks.sensors.tables.scan import Scan

        lab = self._settings
        return Scan(content, lab.tables[name], lab.timezone, lab.date_order)

    def settings_for(self, paths: Sequence[str], serials: Sequence[str]) -> Sequence[object]:
        tables = [(name, self._digests[name]) for name in self._settings.tables_of(paths)]
        return TABLE_READER_VERSION, self._settings.timezone, self._settings.date_order, tables
