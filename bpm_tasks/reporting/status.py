"""Where a lab stands, as plain data for the terminal, JSON and the lab's page."""

import json
from typing import Any

from bpm_tasks._util.names import name_key
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.promotion.history import latest_decision
from bpm_tasks.reporting.files import table_problems
from bpm_tasks.reporting.lamp import lamp_status


def lab_status(lab: Lab) -> dict[str, Any]:
    return {
        "offices": {office: office_status(lab, office) for office in lab.settings.offices},
        "rejected": _records(lab, "status.rejected"),
        "former_offices": _records(
            lab, "status.former_offices", offices=list(lab.settings.offices)
        ),
        "source_problems": _records(lab, "status.source_problems"),
        "lost_files": _records(lab, "status.lost_files"),
        "conflicts": _records(lab, "status.conflicts"),
        "withdrawn": _records(lab, "status.withdrawn"),
        "unlisted_loggers": _records(lab, "status.unlisted_loggers"),
        "table_problems": list(table_problems(lab.warehouse)),
    }


def office_status(lab: Lab, office: str) -> dict[str, Any]:
    warehouse, state = lab.warehouse, OfficeState(lab.warehouse, office)
    decision = latest_decision(warehouse, office)
    scored = warehouse.row("scoring.scorecard", scoring=state.scoring)
    card = scored.scorecard if scored else {}
    holder = {
        "version": decision.version,
        "alpha": decision.alpha,
        "calibrated": bool(decision.calibration),
    }
    assessed = warehouse.row("scoring.assessment", assessment=state.assessment)
    assessment = assessed.summary if assessed and card else {}
    if decision.holder and assessment.get("model") != list(decision.holder):
        assessment = {}  # The alias has moved since. The next run assesses the new holder.
    verdict, brier = None, decision.brier
    if decision.holder and assessment:
        sizes = {"events": card["events"], "days": card["days"]}
        verdict = {**assessment["verdict"], **sizes, "scores": assessment["scores"]}
        brier = assessment["scores"]["brier"]
    stated_timer = lab.folder.office(office).off_after_min
    training = warehouse.row("training.summary", training=state.training)
    baselines = card.get("baselines", {})
    return {
        "augmented": {**holder, "brier": brier, "pinned": decision.pinned}
        if decision.holder
        else None,
        "reason": decision.reason
        if lab.folder.office(office).experiment or training
        else "It has no experiment, and nothing has been calibrated.",
        "problem": warehouse.rows("status.problem", office=office)[0].problem,
        **_records(lab, "status.events", office=office)[0],
        "lamp": lamp_status(warehouse, office),
        "shared": warehouse.rows("status.is_shared", office=office)[0].is_shared,
        "loggers": _records(lab, "status.loggers", office=office),
        "history": _records(lab, "promotion.changes", office=office),
        "findings": _records(lab, "status.findings", office=office),
        "experiment": _experiment_status(lab, office, decision.holder),
        "ranking": training and training.ranking,
        "participants": training and training.participants,
        "updated": card.get("updated", []),
        "cross_validated": card.get("cross_validated"),
        "calibrated": card.get("calibrated"),
        "baselines": baselines,
        "verdict": verdict,
        "replay": assessment.get("replay"),
        "control": {
            "off_after_min": card.get("off_after_min")
            if stated_timer is None
            else stated_timer or None
        },
        "experiment_gain": card.get("experiment_gain"),
        "habits_changed_on": card.get("habits_changed_on"),
        "beaten_by": [
            name
            for name, errors in baselines.items()
            if brier is not None and errors["brier"] < brier
        ],
    }


def _experiment_status(lab: Lab, office: str, holder: ModelKey | None) -> dict[str, Any] | None:
    if (summary := OfficeState(lab.warehouse, office).experiment_summary) is None:
        return None
    factors, lacking = list(lab.folder.office(office).factors), []
    if holder and factors:
        (training,) = lab.warehouse.rows("training.summary", training=holder.training)
        contexts = training.participants["contexts"] if training.participants else [{}]
        lacking = [name for name in factors if name_key(name) not in map(name_key, contexts[0])]
    return {**json.loads(summary), "factors": factors, "factors_not_in_augmented": lacking}


def _records(lab: Lab, query: str, **values: object) -> list[dict[str, Any]]:
    return [row._asdict() for row in lab.warehouse.rows(query, **values)]
