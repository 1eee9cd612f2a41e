"""Which offices have work waiting. An asset event is only a wake-up; this is the truth."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from bpm_tasks.digests import digest
from bpm_tasks.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.registry.location import registry_key


def inputs_of(lab: Lab, office: str) -> str:
    """A fingerprint of all that an office's models, scores and decision are made from."""
    settings = lab.folder.office(office)
    try:
        experiment = lab.folder.path(settings.experiment or "").read_bytes()
    except OSError:
        experiment = b""
    return digest(
        version("bpm-tasks"),
        registry_key(),
        hashlib.sha256(experiment).hexdigest(),
        settings.model_dump(),
        lab.settings.model_dump(include={"method", "promotion"}),
        tuple(lab.warehouse.rows("status.inputs", office=office)[0]),
    )


def pending_offices(lab: Lab) -> list[str]:
    return [
        office
        for office in lab.settings.offices
        if lab.warehouse.mark(office, "settled") != inputs_of(lab, office)
    ]


@contextmanager
def begun(lab: Lab, office: str) -> Iterator[str]:
    """Gives the inputs. A mistake in them settles them too: only a change can mend it."""
    inputs = inputs_of(lab, office)
    try:
        yield inputs
    except UserError:
        settle(lab, office, inputs)
        raise


def settle(lab: Lab, office: str, inputs: str) -> None:
    """Note that these inputs, as they were when the work began, need no more work."""
    lab.warehouse.set_mark(office, "settled", inputs)
