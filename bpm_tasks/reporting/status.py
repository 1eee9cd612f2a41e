"""Where a lab stands, as plain data for the terminal, JSON and the lab's page."""

from typing import Any

from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.promotion.history import latest_decision


def lab_status(lab: Lab) -> dict[str, Any]:
    return {
        "offices": {office: office_status(lab, office) for office in lab.settings.offices},
        "rejected": _records(lab, "status.rejected"),
        "former_offices": _records(
            lab, "status.former_offices", offices=list(lab.settings.offices)
        ),
        "source_problems": _records(lab, "status.source_problems"),
        "conflicts": _records(lab, "status.conflicts"),
        "withdrawn": _records(lab, "status.withdrawn"),
        "unlisted_loggers": _records(lab, "status.unlisted_loggers"),
    }


def office_status(lab: Lab, office: str) -> dict[str, Any]:
    warehouse, state = lab.warehouse, OfficeState(lab.warehouse, office)
    decision = latest_decision(warehouse, office)
    scored = warehouse.row("scoring.scorecard", scoring=state.scoring)
    card = scored.scorecard if scored else {}
    holder = {"version": decision.version, "alpha": decision.alpha, "brier": decision.brier}
    training = warehouse.row("training.summary", training=state.training)
    baselines = card.get("baselines", {})
    return {
        "augmented": {**holder, "pinned": decision.pinned} if decision.holder else None,
        "reason": decision.reason
        if lab.folder.office(office).experiment or decision.holder
        else "It has no experiment, so it is only monitored.",
        "problem": warehouse.rows("status.problem", office=office)[0].problem,
        **_records(lab, "status.events", office=office)[0],
        "loggers": _records(lab, "status.loggers", office=office),
        "history": _records(lab, "promotion.changes", office=office),
        "findings": _records(lab, "status.findings", office=office),
        "ranking": training and training.ranking,
        "participants": training and training.participants,
        "updated": card.get("updated", []),
        "cross_validated": card.get("cross_validated"),
        "baselines": baselines,
        "beaten_by": [
            name
            for name, errors in baselines.items()
            if decision.brier is not None and errors["brier"] < decision.brier
        ],
    }


def _records(lab: Lab, query: str, **values: object) -> list[dict[str, Any]]:
    return [row._asdict() for row in lab.warehouse.rows(query, **values)]
