"""Many simulated offices in one lab, with a month of downloads and some days still to come."""

from collections import defaultdict
from pathlib import Path
from zoneinfo import ZoneInfo

from bpm_tasks._util.times import DAY_MS, SECOND_MS
from bpm_tasks.demo.downloads import Export, downloads
from bpm_tasks.demo.office import OVERLAP_S, simulate_office
from tests.labs import TestLab

DAYS, LATER_DAYS = 32, 3  # The later ones are Tuesday to Thursday.
FIRST_SEED = 1000


class Campus(TestLab):
    def __init__(self, root: Path, offices: int) -> None:
        super().__init__(root)
        self.append("[airflow]\ningest_every_s = 86400\n")
        self._to_come: dict[int, list[list[Path]]] = defaultdict(list)
        for number in range(offices):
            self._add_office(number)

    def deliver_a_day(self, offices: int) -> None:
        """Each logger's next daily download, in the first so many offices."""
        for number in range(offices):
            for file in self._to_come[number].pop(0):
                file.rename(self.inbox / file.name)

    def _add_office(self, number: int) -> None:
        office = simulate_office(
            days=DAYS + LATER_DAYS, seed=FIRST_SEED + number, first_serial=10000001 + 100 * number
        )
        self.add_office(f"room-{number}", office)

        def exports(first_day: int, last_day: int) -> list[Export]:
            first_ms, overlap_ms = int(office.times_ms[0]), OVERLAP_S * SECOND_MS
            since_ms = first_ms + max(first_day * DAY_MS - overlap_ms, 0)
            span_ms, zone = (since_ms, first_ms + last_day * DAY_MS), ZoneInfo(office.timezone)
            return list(downloads(office.devices, span_ms, zone, 2 * DAY_MS, overlap_ms))

        for export in exports(0, DAYS):
            export.write(self.inbox)
        for day in range(DAYS, DAYS + LATER_DAYS):
            later = self.root.with_name(f"{self.root.name}-later")
            self._to_come[number].append([each.write(later) for each in exports(day, day + 1)])
