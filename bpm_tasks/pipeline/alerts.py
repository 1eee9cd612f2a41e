"""What people should be told of, each thing once."""

from collections.abc import Callable, Sequence
from datetime import date

from bpm_tasks.lab.opened import Lab

Send = Callable[[str, Sequence[str]], None]


def send_news(lab: Lab, send: Send) -> None:
    """Pass on the refused files, quiet loggers and promotions that nobody has been told of."""
    with lab.warehouse.lock("alerts"):
        news = lab.warehouse.rows("alerts.unsent")
        for subject in dict.fromkeys(row.subject for row in news):
            rows = [row for row in news if row.subject == subject]
            send(subject, [row.line for row in rows])
            lab.warehouse.run("alerts.mark_sent", keys=[row.key for row in rows])


def send_failure(lab: Lab, dag_id: str, run_url: str, send: Send) -> None:
    """A fault that fails every run is told once a day, not every five minutes."""
    problems = [row.line for row in lab.warehouse.rows("alerts.problems")]
    key = f"failed {dag_id} {date.today()} {problems}"
    if not lab.warehouse.row("alerts.was_sent", key=key):
        send(f"A run of {dag_id} failed", [*problems, run_url])
        lab.warehouse.run("alerts.mark_sent", keys=[key])
