"""What people should be told of, each thing once."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab

_ID_OR_TIME = re.compile(r"\b(?:0x)?[0-9a-f]{12,}\b|\d\d:\d\d:\d\d\S*")

Send = Callable[[str, Sequence[str]], None]


def send_news(lab: Lab, send: Send) -> None:
    """Pass on each refused or lost file, quiet logger and promotion that has not been told."""
    with lab.warehouse.lock("alerts"):
        news = lab.warehouse.rows("alerts.unsent")
        for subject in dict.fromkeys(row.subject for row in news):
            rows = [row for row in news if row.subject == subject]
            send(subject, [row.line for row in rows])
            lab.warehouse.run("alerts.mark_sent", keys=[row.key for row in rows])


def failure_keys(causes: Sequence[str], day: date) -> list[str]:
    """A cause that fails every run is told once a day, though the ids and times in it change."""
    return [f"{day} {digest(_ID_OR_TIME.sub('', cause))}" for cause in causes]
