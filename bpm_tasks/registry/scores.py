"""What is found out about a registered training: its errors, ranking and figures."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bpm_tasks.lab.opened import Lab
from bpm_tasks.registry import descriptions
from bpm_tasks.registry.connection import mlflow_client
from bpm_tasks.registry.location import model_name, registry_key
from bpm_tasks.registry.versions import (
    log_facts,
    parent_run_id,
    register,
    registered_versions,
    scores_mark,
)
from bpm_tasks.rerun import Rerun
from bpm_tasks.scoring.steps import Scoring
from bpm_tasks.training.stored import ModelKey

_SIZES = ("events", "entries", "days")


def log_scores(lab: Lab, office: str, scoring: Scoring) -> None:
    mark = scores_mark()
    register(lab, office, scoring.training)
    with lab.warehouse.lock("registry", office):
        card = scoring.card
        if card is None or lab.warehouse.mark(office, mark) == scoring.scoring:
            return
        versions = registered_versions(lab, office)
        # MLflow shows a metric's highest step, and a withdrawn file can lower the count of events.
        step = lab.warehouse.rows("registry.next_step")[0].step
        sizes = {name: card[name] for name in _SIZES}
        with mlflow_client(lab) as client:
            for ratio in card["updated"]:
                version = versions[ModelKey(scoring.training, ratio["alpha"])]
                log_facts(client, version.run_id, {**_flat(ratio), **sizes}, step)
                described = descriptions.of_version(ratio["alpha"], card)
                client.update_model_version(model_name(office), str(version.version), described)
            log_facts(client, version.parent_run_id, _overall(card), step)
        lab.warehouse.set_mark(office, mark, scoring.scoring)


def log_window_scores(lab: Lab, office: str, scoring: Scoring, rerun: Rerun) -> None:
    """Scores on a window of days get a run of their own, and leave the versions' scores alone."""
    if scoring.card is None:
        return
    register(lab, office, scoring.training)
    with lab.warehouse.lock("registry", office), mlflow_client(lab) as client:
        parent = client.get_run(parent_run_id(lab, office, scoring.training)).info
        found = client.search_runs([parent.experiment_id], f"tags.scoring = '{scoring.scoring}'")
        if found and found[0].info.status == "FINISHED":
            return
        tags = {
            "training": scoring.training,
            "scoring": scoring.scoring,
            "mlflow.parentRunId": parent.run_id,
            "mlflow.runName": f"scores from {rerun.since or 'the start'} to {rerun.until or 'now'}",
        }
        run = found[0] if found else client.create_run(parent.experiment_id, tags=tags)
        ratios = {f"alpha {ratio['alpha']:g}": ratio for ratio in scoring.card["updated"]}
        briers = {f"{name}/brier": ratio["brier"] for name, ratio in ratios.items()}
        log_facts(client, run.info.run_id, {**_overall(scoring.card), **briers})
        client.set_terminated(run.info.run_id)


def log_ranking(lab: Lab, office: str, training: str) -> None:
    """Put what the experiment itself shows on the training's parent run."""
    mark = f"ranking in {registry_key()}"
    if lab.warehouse.mark(office, mark) == training:
        return
    (summary,) = lab.warehouse.rows("training.summary", training=training)
    run_id = parent_run_id(lab, office, training)
    facts = {
        **{f"ranking/{each['factor']}": each["r2"] for each in summary.ranking["factors"]},
        "ranking/note": summary.ranking["note"],
        **_flat(summary.participants, "participants/"),
    }
    with mlflow_client(lab) as client:
        log_facts(client, run_id, facts)
        client.log_dict(run_id, summary.participants, "participants.json")
    lab.warehouse.set_mark(office, mark, training)


def log_pictures(lab: Lab, office: str, training: str, pictures: Mapping[str, bytes]) -> None:
    with mlflow_client(lab) as client, tempfile.TemporaryDirectory() as scratch:
        for name, png in pictures.items():
            Path(scratch, f"{name}.png").write_bytes(png)
        client.log_artifacts(parent_run_id(lab, office, training), scratch, "figures")


def _overall(card: Mapping[str, Any]) -> dict[str, float]:
    errors = {"cross_validated": card["cross_validated"], **card["baselines"]}
    return {**_flat(errors), **{name: card[name] for name in (*_SIZES, "best_alpha")}}


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}/")
        elif name != "alpha" and isinstance(value, int | float):
            flat[prefix + name] = value
    return flat
