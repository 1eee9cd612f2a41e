"""What is found out about a registered training: its errors, and its feature ranking."""

from collections.abc import Mapping
from typing import Any

from bpm_tasks.lab.opened import Lab
from bpm_tasks.registry.connection import mlflow_client
from bpm_tasks.registry.location import registry_key
from bpm_tasks.registry.versions import log_facts, registered_versions
from bpm_tasks.scoring.steps import Scoring
from bpm_tasks.training.stored import ModelKey


def log_scores(lab: Lab, office: str, scoring: Scoring) -> None:
    mark = f"scores in {registry_key()}"
    with lab.warehouse.lock("registry", office):
        card = scoring.card
        if card is None or lab.warehouse.mark(office, mark) == scoring.scoring:
            return
        versions = registered_versions(lab, office)
        # MLflow shows a metric's highest step, and a withdrawn file can lower the count of events.
        step = lab.warehouse.rows("registry.next_step")[0].step
        sizes = {name: card[name] for name in ("events", "entries", "days")}
        with mlflow_client(lab) as client:
            for ratio in card["updated"]:
                version = versions[ModelKey(scoring.training, ratio["alpha"])]
                log_facts(client, version.run_id, {**_flat(ratio), **sizes}, step)
            overall = {"cross_validated": card["cross_validated"], **card["baselines"]}
            facts = {**_flat(overall), **sizes, "best_alpha": card["best_alpha"]}
            log_facts(client, version.parent_run_id, facts, step)
        lab.warehouse.set_mark(office, mark, scoring.scoring)


def log_ranking(lab: Lab, office: str, training: str) -> None:
    """Put what the experiment itself shows on the training's parent run."""
    mark = f"ranking in {registry_key()}"
    if lab.warehouse.mark(office, mark) == training:
        return
    (summary,) = lab.warehouse.rows("training.summary", training=training)
    versions = registered_versions(lab, office)
    (run_id,) = {row.parent_run_id for key, row in versions.items() if key.training == training}
    facts = {
        **{f"ranking/{each['factor']}": each["r2"] for each in summary.ranking["factors"]},
        "ranking/note": summary.ranking["note"],
        **_flat(summary.participants, "participants/"),
    }
    with mlflow_client(lab) as client:
        log_facts(client, run_id, facts)
        client.log_dict(run_id, summary.participants, "participants.json")
    lab.warehouse.set_mark(office, mark, training)


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}/")
        elif name != "alpha" and isinstance(value, int | float):
            flat[prefix + name] = value
    return flat
