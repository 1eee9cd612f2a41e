"""Reading the accounts from the warehouse."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from bpm_tasks._util.names import name_key, suggest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.lab.settings import Office
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.lab.warehouse.many_offices import ManyOffices
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_state import OfficeState
from bpm_tasks.models.promotion.history import Decision, latest_decision
from bpm_tasks.reporting import account
from bpm_tasks.reporting.account import LabAccount, LabFiles, OfficeAccount

_ONE_SNAPSHOT = "REPEATABLE READ"  # Or a run under way could make an account's parts disagree.
_KNOWN_LAMP_HOURS = ("measured", "inferred", "compared", "agreeing")
_FILE_LISTS = (
    "rejected",
    "source_problems",
    "lost_files",
    "conflicts",
    "withdrawn",
    "unlisted_loggers",
)


def lab_account(lab: Lab) -> LabAccount:
    names = list(lab.settings.offices)
    former = lab.warehouse.rows("status.former_offices", offices=names)
    with lab.warehouse.transaction(_ONE_SNAPSHOT) as transaction:
        together = ManyOffices(transaction.connection, names)
        offices = {name: _account(lab, together, name) for name in names}
    return LabAccount(
        offices=offices,
        former_offices=[row._asdict() for row in former],
        **vars(lab_files(lab)),
    )


def lab_files(lab: Lab) -> LabFiles:
    with lab.warehouse.transaction() as transaction:
        lists = {
            name: [row._asdict() for row in transaction.rows(f"status.{name}")]
            for name in _FILE_LISTS
        }
        return LabFiles(**lists, table_problems=list(_table_problems(transaction)))


def office_account(lab: Lab, name: str) -> OfficeAccount:
    with lab.warehouse.transaction(_ONE_SNAPSHOT) as transaction:
        return _account(lab, transaction, name)


def _account(lab: Lab, transaction: Transaction, name: str) -> OfficeAccount:
    office = lab.folder.office(name)

    def rows(query: str) -> list[Any]:
        return transaction.rows(query, office=name)

    state, decision = OfficeState(transaction, name), latest_decision(transaction, name)
    scored = transaction.row("scoring.scorecard", scoring=state.scoring)
    card = scored.scorecard if scored else {}
    assessment = _assessment(transaction, state, decision.holder) if card else {}
    verdict, baselines = None, card.get("baselines", {})
    if decision.holder and assessment:
        sizes = {"events": card["events"], "days": card["days"]}
        verdict = account.Verdict(**assessment["verdict"], **sizes, scores=assessment["scores"])
    brier = verdict.scores["brier"] if verdict else decision.brier if card else None
    training = transaction.row("training.summary", training=state.training)
    participants, days = training and training.participants, rows("status.scored_days")
    timer_min = card.get("off_after_min") if office.off_after_min is None else office.off_after_min
    return OfficeAccount(
        name=name,
        problem=rows("status.problem")[0].problem,
        missing=_missing(office, {tuple(row) for row in rows("status.channels")}),
        augmented=_holder(state, decision, brier),
        reason=decision.reason
        if office.experiment or training
        else "It has no experiment, and nothing has been calibrated.",
        history=[account.AliasMove(*row) for row in rows("promotion.changes")],
        verdict=verdict,
        beaten_by=[
            baseline
            for baseline, scores in baselines.items()
            if brier is not None and scores["brier"] < brier
        ],
        replay=assessment.get("replay"),
        control=account.Control(timer_min or None),
        **rows("status.events")[0]._asdict(),
        scored_events=sum(day.events for day in days),
        scored_days=len(days),
        held_back_events=dict(rows("status.held_back")),
        older_events=_older_events(days, card, lab.settings.promotion.recent_days),
        habits_changed_on=card.get("habits_changed_on"),
        observed_lux=_observed_lux(days, participants),
        updated=card.get("updated", []),
        cross_validated=card.get("cross_validated"),
        calibrated=card.get("calibrated"),
        baselines=baselines,
        experiment=_experiment_use(transaction, state, office, decision.holder),
        experiment_gain=card.get("experiment_gain"),
        ranking=training and training.ranking,
        participants=participants,
        loggers=[account.LoggerState(*row) for row in rows("status.loggers")],
        findings=[account.Finding(*row) for row in rows("status.findings")],
        files_left_out=[account.FileLeftOut(*row) for row in rows("status.files_left_out")],
        lamp=_lamp_hours(dict(rows("lamp.hours"))),
        shared=rows("status.is_shared")[0].is_shared,
    )


def _assessment(
    transaction: Transaction, state: OfficeState, holder: ModelKey | None
) -> Mapping[str, Any]:
    """Empty if the alias has moved since. The next run assesses the new holder."""
    row = transaction.row("scoring.assessment", assessment=state.assessment)
    return row.summary if row and (not holder or row.summary["model"] == list(holder)) else {}


def _holder(state: OfficeState, decision: Decision, brier: float | None) -> account.Holder | None:
    if decision.holder is None or decision.version is None:
        return None
    training, alpha, calibration = decision.holder
    is_earlier = state.is_of_earlier_experiment(training)
    return account.Holder(
        decision.version, alpha, bool(calibration), brier, decision.pinned, is_earlier
    )


def _missing(office: Office, channels: set[tuple[str, ...]]) -> list[account.Missing]:
    if not office.loggers:
        return ["loggers" if office.experiment else "everything"]
    if not channels:
        return ["readings"]
    is_there: dict[account.Missing, bool] = {
        "occupancy": any(quantity == "occupancy" for _, quantity in channels),
        "illuminance": ("desk", "illuminance") in channels,
    }
    return [name for name in is_there if not is_there[name]]


def _older_events(days: list[Any], card: Mapping[str, Any], recent_days: int) -> int:
    since = date.fromisoformat(card.get("habits_changed_on") or date.min.isoformat())
    used = [day for day in days[-recent_days:] if day.day >= since]
    return int(sum(day.events for day in days) - sum(day.events for day in used))


def _observed_lux(
    days: list[Any], participants: Mapping[str, Any] | None
) -> dict[str, tuple[float, float]]:
    tested = participants["contexts"] if participants else []
    levels = {
        "office": [lux for day in days for lux in (day.lowest_lux, day.highest_lux)],
        "experiment": [context["work_area_lux"] for context in tested],
    }
    return {source: (min(lux), max(lux)) for source, lux in levels.items() if lux}


def _experiment_use(
    transaction: Transaction, state: OfficeState, office: Office, holder: ModelKey | None
) -> account.ExperimentUse | None:
    if (summary := state.experiment_summary) is None:
        return None
    factors, lacking = list(office.factors), []
    if holder and factors:
        (training,) = transaction.rows("training.summary", training=holder.training)
        contexts = training.participants["contexts"] if training.participants else [{}]
        lacking = [name for name in factors if name_key(name) not in map(name_key, contexts[0])]
    return account.ExperimentUse(
        **json.loads(summary), factors=factors, factors_not_in_augmented=lacking
    )


def _lamp_hours(hours: Mapping[str, float]) -> account.LampHours:
    measured, inferred, compared, agreeing = (hours.get(each, 0) for each in _KNOWN_LAMP_HOURS)
    unknown = {why: round(hours[why], 2) for why in hours if why not in _KNOWN_LAMP_HOURS}
    return account.LampHours(
        round(measured, 2),
        round(inferred, 2),
        unknown,
        round(compared, 2),
        round(agreeing / compared, 4) if compared else None,
    )


def _table_problems(transaction: Transaction) -> Iterator[dict[str, str]]:
    """Why some listed sensors of the `[tables]` give no readings."""
    missing = transaction.rows("tables.missing_sensors")
    for table in dict.fromkeys(table for table, _, found in missing if not found):
        problem = "has no loaded file yet. Check that its `files` fits their names."
        yield {"table": table, "problem": f"Table {table} {problem}"}
    for table, sensor, found in missing:
        if found:
            problem = f"has no sensor {sensor!r}. {suggest(sensor, found)}"
            yield {"table": table, "problem": f"Table {table} {problem}"}
    for table, problem, file in transaction.rows("tables.left_out"):
        yield {"table": table, "problem": f"In {file}, {problem}"}
