"""Giving the alias to the updated BPM with the lowest Brier score."""

from bpm_tasks.lab.opened import Lab
from bpm_tasks.promotion.alias import last_set_version, set_alias, try_version
from bpm_tasks.promotion.history import Decision, latest_decision, record
from bpm_tasks.registry.connection import mlflow_client
from bpm_tasks.registry.versions import registered_versions
from bpm_tasks.scoring.steps import score
from bpm_tasks.training.stored import ModelKey


def promote(lab: Lab, office: str, training: str) -> Decision | None:
    """Returns the decision, or None if these events and models have been decided on before."""
    with lab.warehouse.lock("promotion", office):
        scoring, decision = score(lab, office, training), None
        if scoring.card and lab.warehouse.mark(office, "decided") != scoring.scoring:
            best = ModelKey(training, scoring.card["best_alpha"])
            number = registered_versions(lab, office)[best].version
            with mlflow_client(lab) as client:
                try_version(lab, client, office, best, number)
            brier = scoring.card["cross_validated"]["brier"]
            decision = Decision("promoted", "It has the lowest Brier score.", *best, number, brier)
            with lab.warehouse.transaction() as transaction:
                record(transaction, office, decision)
                transaction.run(
                    "schema.set_mark", office=office, mark="decided", value=scoring.scoring
                )
        holder = latest_decision(lab.warehouse, office).version
        if holder is not None and holder != last_set_version(lab, office):
            with mlflow_client(lab) as client:
                set_alias(lab, client, office, holder)
        return decision
