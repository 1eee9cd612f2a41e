"""A fingerprint of all that an office's models, scores, decision and report are made from."""

import hashlib
from functools import cache
from importlib.metadata import version

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.tracking import registry_key
from bpm_tasks.method import versions


@cache
def _release() -> str:
    return version("bpm-tasks")


def input_fingerprint(lab: Lab, office: str) -> str:
    settings = lab.folder.office(office)
    try:
        experiment = lab.folder.path(settings.experiment or "").read_bytes()
    except OSError:
        experiment = b""
    return digest(
        _release(),
        versions.METHOD_VERSION,
        versions.PAPER_METHOD_VERSION,
        versions.SCORING_VERSION,
        registry_key(),
        hashlib.sha256(experiment).hexdigest(),
        # An office with no factors keeps the fingerprint that it had before that key existed.
        settings.model_dump(exclude=None if settings.factors else {"factors"}),
        lab.settings.model_dump(include={"method", "promotion"}),
        lab.warehouse.rows("events.fingerprint", office=office)[0].fingerprint,
        lab.warehouse.rows("promotion.latest_by_hand", office=office)[0].decision_id,
        [tuple(row) for row in lab.warehouse.rows("status.files_left_out", office=office)],
        [tuple(row) for row in lab.warehouse.rows("status.quiet_loggers", office=office)],
    )
