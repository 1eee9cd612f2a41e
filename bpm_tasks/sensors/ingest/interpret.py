"""An archived file as `lab.toml` has it read: whose channels they are, and on what clock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bpm_tasks._util.digests import digest
from bpm_tasks._util.times import from_ms, to_ms
from bpm_tasks.exports import READER_VERSION, Channel, ExportError, read_export
from bpm_tasks.lab.settings import LabSettings, Placement
from bpm_tasks.sensors.ingest.archive import Entry
from bpm_tasks.sensors.ingest.clocks import Clock, on_true_time

_CLOCK_LEEWAY = timedelta(days=2)


@dataclass(frozen=True)
class Outcome:
    """What one file gives: channels, each with its logger's key, or the reason for none."""

    entry: Entry
    state: str
    read_key: str
    reason: str | None = None
    serials: tuple[str, ...] = ()  # An empty string stands for a channel with no serial.
    channels: tuple[tuple[str, Channel], ...] = ()


class Interpreter:
    def __init__(self, settings: LabSettings) -> None:
        self._settings = settings
        self._stays: dict[str, list[Placement]] = defaultdict(list)
        for stay in settings.placements():
            self._stays[stay.logger.key].append(stay)
        self._loggers = [stay.logger for stay in settings.placements()]
        self._orders = {one.key: one.date_order for one in self._loggers if one.date_order}

    def interpret(self, entry: Entry, content: bytes) -> Outcome:
        if entry.withdrawn:
            return Outcome(entry, "withdrawn", self.read_key(entry.paths, ()))
        try:
            export = read_export(
                content,
                timezone=self._settings.timezone,
                date_order=self._orders.get(self._logger("", entry.paths))
                or self._settings.date_order,
                date_order_by_serial=self._orders,
            )
        except ExportError as error:
            return Outcome(entry, "rejected", self.read_key(entry.paths, ()), str(error))
        channels = [channel for channel in export.channels if len(channel.times_ms)]
        if not channels:
            reason = "Its light and occupancy columns are empty. Was the channel switched on?"
            return Outcome(entry, "rejected", self.read_key(entry.paths, ()), reason)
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
                return Outcome(
                    entry, "rejected", self.read_key(entry.paths, serials), reason, serials
                )
        keyed = [(self._logger(channel.serial or "", entry.paths), channel) for channel in channels]
        corrected = tuple((key, on_true_time(channel, self._clocks(key))) for key, channel in keyed)
        last = from_ms(max(channel.span_ms[1] for _, channel in corrected if channel.span_ms))
        if last > datetime.now(UTC) + _CLOCK_LEEWAY:
            reason = (
                f"It runs to {last:%Y-%m-%d}, which is in the future. Check `date_order`, and the "
                "clock of the computer that launched the logger."
            )
            return Outcome(entry, "rejected", self.read_key(entry.paths, serials), reason, serials)
        return Outcome(
            entry, "loaded", self.read_key(entry.paths, serials), None, serials, corrected
        )

    def read_key(self, paths: Sequence[str], serials: Sequence[str]) -> str:
        """Changes just when the file has to be read again."""
        keys = [self._logger(serial, paths) for serial in serials]
        return digest(
            READER_VERSION,
            self._settings.timezone,
            self._settings.date_order,
            # A refused file names no logger, so any logger's date order might mend it.
            [(key, self._orders.get(key), self._clocks(key)) for key in keys] or self._orders,
            self._orders.get(self._logger("", paths)),
            [self._claimants(serial, paths) for serial in serials],
        )

    def _logger(self, serial: str, paths: Sequence[str]) -> str:
        if serial in self._stays:
            return serial
        return next(iter(self._claimants(serial, paths)), serial or paths[0])

    def _claimants(self, serial: str, paths: Sequence[str]) -> list[str]:
        """The loggers whose `files` match, of those that the serial does not rule out."""
        if serial in self._stays:
            return []
        candidates = (one for one in self._loggers if not (serial and one.serial))
        return sorted({one.key for one in candidates if any(map(one.claims, paths))})

    def _clocks(self, key: str) -> list[Clock]:
        """One for each of the logger's stays, unless none needs correcting."""
        clocks = [
            Clock(
                to_ms(stay.since),
                to_ms(stay.until),
                stay.logger.clock_ahead_s,
                stay.logger.clock_drift_s_per_day,
                to_ms(self._settings.instant(stay.logger.clock_set or stay.since)),
            )
            for stay in self._stays.get(key, [])
        ]
        return clocks if any(each.ahead_s or each.drift_s_per_day for each in clocks) else []
