"""What one archived file gives the warehouse."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bpm_tasks.exports import Channel
from bpm_tasks.sensors.ingest.archive import Entry

if TYPE_CHECKING:
    from bpm_tasks.sensors.tables.reader import TableFile


@dataclass(frozen=True)
class Outcome:
    """Channels, each with its logger's key, or the reason for none."""

    entry: Entry
    state: str  # loaded, rejected, withdrawn or replaced
    read_key: str = ""
    reason: str | None = None
    serials: tuple[str, ...] = ()  # An empty string stands for a channel with no serial.
    channels: Iterable[tuple[str, Channel]] = ()  # A table's can be gone through only once.
    tables: tuple[TableFile, ...] = ()
    table_rows: int | None = None
    replaced_by: str | None = None
