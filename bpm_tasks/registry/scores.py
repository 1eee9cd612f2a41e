"""Each updated BPM's errors against the office, on its run and in its description."""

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


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}/")
        elif name != "alpha" and isinstance(value, int | float):
            flat[prefix + name] = value
    return flat
