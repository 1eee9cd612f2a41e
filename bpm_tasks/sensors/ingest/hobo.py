"""Whose channels a HOBO export holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from bpm_tasks.exports import READER_VERSION, ExportError, read_export
from bpm_tasks.exports.limits import MAX_EXPORT_BYTES
from bpm_tasks.lab.loggers import fits, surest_part
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.sensors.ingest.archive import Entry
from bpm_tasks.sensors.ingest.clocks import LabClocks, future_reason
from bpm_tasks.sensors.ingest.outcome import Outcome


class HoboReader:
    max_bytes = MAX_EXPORT_BYTES

    def __init__(self, settings: LabSettings, clocks: LabClocks) -> None:
        self._settings, self._clocks = settings, clocks
        loggers = [stay.logger for stay in settings.placements if not stay.logger.table]
        self._keys = {one.key for one in loggers}
        self._orders = {one.key: one.date_order for one in loggers if one.date_order}
        self._by_name = [(surest_part(one.files), one) for one in loggers if one.files]

    def read(self, entry: Entry, content: IO[bytes]) -> Outcome:
        try:
            export = read_export(
                content.read(self.max_bytes + 1),
                timezone=self._settings.timezone,
                date_order=self._orders.get(self._logger("", entry.paths))
                or self._settings.date_order,
                date_order_by_serial=self._orders,
            )
        except ExportError as error:
            from bpm_tasks.sensors.tables.survey import is_other_table

            if is_other_table(content, error):
                raise ExportError(
                    error.kind,
                    "It is a table of sensors, and no `[tables]` in lab.toml fits its name. "
                    "`bpm read` on it prints the lines to paste.",
                ) from None
            raise
        channels = [channel for channel in export.channels if len(channel.times_ms)]
        if not channels:
            reason = "Its light and occupancy columns are empty. Was the channel switched on?"
            return Outcome(entry, "rejected", reason=reason)
        # A state column that is blank throughout says that nothing changed for that long.
        spans_ms = {channel.serial: channel.span_ms for channel in channels}
        channels += [
            replace(channel, span_ms=spans_ms[channel.serial])
            for channel in export.channels
            if not channel.span_ms
            and channel.quantity != "illuminance"
            and channel.serial in spans_ms
        ]
        serials = tuple(sorted({channel.serial or "" for channel in channels}))
        for serial in serials:
            if len(claimants := self._claimants(serial, entry.paths)) > 1:
                reason = (
                    f"Its name fits the loggers {' and '.join(claimants)}. Narrow their `files`."
                )
                return Outcome(entry, "rejected", reason=reason, serials=serials)
        keyed = [(self._logger(channel.serial or "", entry.paths), channel) for channel in channels]
        corrected = [(key, self._clocks.on_true_time(key, channel)) for key, channel in keyed]
        if future := future_reason(max(each.span_ms[1] for _, each in corrected if each.span_ms)):
            return Outcome(entry, "rejected", reason=future, serials=serials)
        return Outcome(entry, "loaded", serials=serials, channels=corrected)

    def settings_for(self, paths: Sequence[str], serials: Sequence[str]) -> Sequence[object]:
        keys = [self._logger(serial, paths) for serial in serials]
        return (
            READER_VERSION,
            self._settings.timezone,
            self._settings.date_order,
            # A refused file names no logger, so any logger's date order might mend it.
            [(key, self._orders.get(key), self._clocks.of(key)) for key in keys] or self._orders,
            self._orders.get(self._logger("", paths)) if self._orders else None,
            [self._claimants(serial, paths) for serial in serials],
        )

    def _logger(self, serial: str, paths: Sequence[str]) -> str:
        if serial in self._keys:
            return serial
        return next(iter(self._claimants(serial, paths)), serial or paths[0])

    def _claimants(self, serial: str, paths: Sequence[str]) -> list[str]:
        """The loggers whose `files` match, of those that the serial does not rule out."""
        if serial in self._keys:
            return []
        # Looking for a piece of text first is many times quicker than trying each pattern.
        names = "\n".join(paths).lower()
        return sorted(
            {
                one.key
                for one in [one for part, one in self._by_name if part in names]
                if not (serial and one.serial) and any(fits(path, str(one.files)) for path in paths)
            }
        )
