"""What is found out about a registered training: its errors, ranking and figures."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry import descriptions
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.versions import log_facts
from bpm_tasks.models.scoring import Scoring
from bpm_tasks.models.stored import ModelKey, stored_training

_SIZES = ("events", "entries", "days")


def log_scores(run: OfficeRun, scoring: Scoring) -> None:
    lab, office = run.lab, run.office
    run.registry.ensure_registered(scoring.training)
    with lab.warehouse.lock("registry", office):
        card = scoring.card
        if card is None or run.state.logged_scoring == scoring.scoring:
            return
        versions = run.registry.versions()
        factors = stored_training(lab.warehouse, scoring.training).synthetic.factors
        # MLflow shows a metric's highest step, and a withdrawn file can lower the count of events.
        step = lab.warehouse.rows("registry.next_step")[0].step
        sizes = {name: card[name] for name in _SIZES}
        with mlflow_client(lab) as client:
            for ratio in card["updated"]:
                version = versions[ModelKey(scoring.training, ratio["alpha"])]
                log_facts(client, version.run_id, {**_flat(ratio), **sizes}, step)
                described = descriptions.of_version(ratio["alpha"], factors, card)
                client.update_model_version(model_name(office), str(version.version), described)
            log_facts(client, version.parent_run_id, _overall(card), step)
        run.state.logged_scoring = scoring.scoring


def log_window_scores(run: OfficeRun, scoring: Scoring) -> None:
    """Scores on a window of days get a run of their own, and leave the versions' scores alone."""
    if scoring.card is None:
        return
    run.registry.ensure_registered(scoring.training)
    since, until = run.options.since or "the start", run.options.until or "now"
    with run.lab.warehouse.lock("registry", run.office), mlflow_client(run.lab) as client:
        parent = client.get_run(run.registry.parent_run_id(scoring.training)).info
        found = client.search_runs([parent.experiment_id], f"tags.scoring = '{scoring.scoring}'")
        if found and found[0].info.status == "FINISHED":
            return
        tags = {
            "training": scoring.training,
            "scoring": scoring.scoring,
            "mlflow.parentRunId": parent.run_id,
            "mlflow.runName": f"scores from {since} to {until}",
        }
        own = found[0] if found else client.create_run(parent.experiment_id, tags=tags)
        ratios = {f"alpha {ratio['alpha']:g}": ratio for ratio in scoring.card["updated"]}
        briers = {f"{name}/brier": ratio["brier"] for name, ratio in ratios.items()}
        log_facts(client, own.info.run_id, {**_overall(scoring.card), **briers})
        client.set_terminated(own.info.run_id)


def log_ranking(run: OfficeRun, training: str) -> None:
    """Put what the experiment itself shows on the training's parent run."""
    if run.state.logged_ranking == training:
        return
    (summary,) = run.lab.warehouse.rows("training.summary", training=training)
    run_id = run.registry.parent_run_id(training)
    facts = {
        **{f"ranking/{each['factor']}": each["r2"] for each in summary.ranking["factors"]},
        "ranking/note": summary.ranking["note"],
        **_flat(summary.participants, "participants/"),
    }
    with mlflow_client(run.lab) as client:
        log_facts(client, run_id, facts)
        client.log_dict(run_id, summary.participants, "participants.json")
    run.state.logged_ranking = training


def log_pictures(run: OfficeRun, training: str, pictures: Mapping[str, bytes]) -> None:
    with mlflow_client(run.lab) as client, tempfile.TemporaryDirectory() as scratch:
        for name, png in pictures.items():
            Path(scratch, f"{name}.png").write_bytes(png)
        client.log_artifacts(run.registry.parent_run_id(training), scratch, "figures")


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
