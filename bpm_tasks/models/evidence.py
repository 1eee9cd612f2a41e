"""What an office's models are fitted to and judged on."""

import hashlib
import json
from datetime import date
from functools import cached_property

import pandas as pd

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method import versions
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.lamp.changes import latest_change
from bpm_tasks.method.lamp.record import OfficeRecord
from bpm_tasks.method.lightswitch import lightswitch_table
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.run_options import Window
from bpm_tasks.sensors.events.recording import Recording


class Evidence:
    """The scored events of a window or of the latest days. The rest is read when it is needed."""

    def __init__(
        self, lab: Lab, office: str, window: Window | None, events: pd.DataFrame, between: str
    ) -> None:
        """`between` is a fingerprint of what the loggers saw between the events."""
        self._lab, self._office, self.window = lab, office, window
        self.all_events, self._between = events, between

    @cached_property
    def fingerprint(self) -> str:
        settings = self._lab.settings
        return digest(
            hashlib.sha256(
                pd.util.hash_pandas_object(self.all_events).to_numpy().tobytes()
            ).hexdigest(),
            self._between,
            self._lab.folder.office(self._office).off_after_min,
            self._looks_for_changes
            and [
                settings.method.existing_bpm,
                settings.promotion.min_events,
                settings.promotion.min_days,
            ],
        )

    @cached_property
    def record(self) -> OfficeRecord:
        """The days since the occupant's habits last changed, which is usually all of them."""
        if self.habits_changed_on is None:
            return self._whole_record
        return self._record_of(self.all_events[self.all_events["day"] >= self.habits_changed_on])

    @cached_property
    def habits_changed_on(self) -> date | None:
        if not self._looks_for_changes or self.all_events.empty:
            return None
        # Each of an office's tasks asks, and the search is a hundred fits.
        state = OfficeState(self._lab.warehouse, self._office)
        searched = digest(versions.SCORING_VERSION, self.fingerprint)
        last_searched, first_day = json.loads(state.change_of_habits or "[null, null]")
        if last_searched != searched:
            settings = self._lab.settings
            existing = lightswitch_table(existing_bpm(settings.method), FACTORS)
            least = settings.promotion.min_events, settings.promotion.min_days
            first_day = latest_change(self._whole_record, existing, *least)
            state.change_of_habits = json.dumps([searched, first_day])
        return date.fromordinal(first_day) if first_day else None

    @property
    def _looks_for_changes(self) -> bool:
        return self.window is None and not self._lab.settings.method.follows_paper

    @cached_property
    def _whole_record(self) -> OfficeRecord:
        return self._record_of(self.all_events)

    def _record_of(self, events: pd.DataFrame) -> OfficeRecord:
        return self._recording.record(events, self._lab.folder.office(self._office).off_after_min)

    @cached_property
    def _recording(self) -> Recording:
        with self._lab.warehouse.transaction("REPEATABLE READ") as transaction:
            return Recording.read(transaction, self._office, self._lab.settings.zone)


class EvidenceReader:
    """Reads an office's events again only if they have changed."""

    def __init__(self, lab: Lab, office: str) -> None:
        self._lab, self._office = lab, office
        self._read: dict[tuple[Window | None, str], Evidence] = {}

    def __call__(self, window: Window | None = None) -> Evidence:
        since, until = (window.since, window.until) if window else (None, None)
        recent_days = date.max.toordinal() if since else self._lab.settings.promotion.recent_days
        with self._lab.warehouse.transaction("REPEATABLE READ") as transaction:
            key = window, transaction.run("events.fingerprint", office=self._office).scalar_one()
            if key not in self._read:
                events = transaction.frame(
                    "scoring.events",
                    office=self._office,
                    since=since or date.min,
                    until=until or date.max,
                    recent_days=recent_days,
                )
                # Across a change of the clocks they would come as objects with mixed offsets.
                events["occurred_at"] = pd.to_datetime(events["occurred_at"], utc=True)
                between = ""
                if len(events):
                    first, last = (events["occurred_at"].iloc[at].to_pydatetime() for at in (0, -1))
                    span = {"office": self._office, "first": first, "last": last}
                    between = transaction.run("scoring.between_events", **span).scalar_one()
                self._read[key] = Evidence(self._lab, self._office, window, events, between)
        return self._read[key]
