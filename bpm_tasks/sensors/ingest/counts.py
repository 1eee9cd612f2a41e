"""What one ingestion loaded."""

from dataclasses import dataclass, field

from bpm_tasks.sensors.ingest.interpret import Outcome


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
