"""Which offices, and which of their days, have events that must be redone."""

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.settings import Office
from bpm_tasks.lab.warehouse.database import Transaction

EVENTS_VERSION = 4


def changed_offices(lab: Lab) -> list[str]:
    """Those whose series or settings have changed, so that some of their days may have."""
    offices = lab.settings.offices
    unchanged = {
        row.office
        for row in lab.warehouse.rows("events.inputs", offices=list(offices))
        if row.recorded == row.inputs + _rules(offices[row.office])
    }
    return [name for name in offices if name not in unchanged]


def changed_days(transaction: Transaction, office: str, settings: Office) -> dict[int, str | None]:
    """The UTC days, counted from 1970, that have to be redone, each with its new signature."""
    return dict(transaction.rows("events.changed_days", office=office, rules=_rules(settings)))


def record_inputs(transaction: Transaction, office: str, settings: Office) -> None:
    """In the transaction that redoes the office's days."""
    for row in transaction.rows("events.inputs", offices=[office]):
        transaction.run("events.record_inputs", office=office, inputs=row.inputs + _rules(settings))


def _rules(settings: Office) -> str:
    return digest(EVENTS_VERSION, settings.outdoor_dark_lux, settings.outdoor_bright_lux)
