"""What is found out about registered models: their errors, replay, ranking and figures."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry import descriptions
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.runs import log_facts
from bpm_tasks.models.scoring import Scoring

if TYPE_CHECKING:
    from mlflow import MlflowClient

_SIZES = ("events", "entries", "days")


def log_scores(run: OfficeRun, scoring: Scoring) -> None:
    run.registry.ensure_registered(scoring.training)
    with run.lab.warehouse.lock("registry", run.office):
        parent_id = run.registry.parent_run_id(scoring.training)
        if scoring.card is None or parent_id is None or run.state.logged_scoring == scoring.id:
            return
        with mlflow_client(run.lab) as client:
            for model, scores in scoring.scores.items():
                _log_version(client, scoring, model, scores)
            log_facts(client, parent_id, _overall(scoring.card), _next_step(run))
            factors = run.models.training(scoring.training).factors
            described = descriptions.of_model(run.office, factors, scoring.card)
            client.update_registered_model(model_name(run.office), described)
        run.state.logged_scoring, run.state.logged_assessment = scoring.id, None


def log_assessment(run: OfficeRun, scoring: Scoring, model: ModelKey) -> None:
    """The model may be a holder that is no longer among the candidates."""
    if run.state.logged_scoring != scoring.id:
        log_scores(run, scoring)
    assessment, assessment_id = scoring.assess(model), scoring.assessment_id(model)
    with run.lab.warehouse.lock("registry", run.office):
        is_logged = run.state.logged_assessment == assessment_id
        if assessment is None or is_logged or model not in run.registry.versions():
            return
        with mlflow_client(run.lab) as client:
            _log_version(client, scoring, model, assessment["scores"], assessment["replay"])
        run.state.logged_assessment = assessment_id


def log_window_scores(run: OfficeRun, scoring: Scoring) -> None:
    """Scores on a window of days get a run of their own, and leave the versions' scores alone."""
    if not scoring.scores or scoring.card is None:
        return
    run.registry.ensure_registered(scoring.training)
    since, until = run.options.since or "the start", run.options.until or "now"
    with run.lab.warehouse.lock("registry", run.office), mlflow_client(run.lab) as client:
        parent = client.get_run(str(run.registry.parent_run_id(scoring.training))).info
        found = client.search_runs([parent.experiment_id], f"tags.scoring = '{scoring.id}'")
        if found and found[0].info.status == "FINISHED":
            return
        tags = {
            "training": scoring.training,
            "scoring": scoring.id,
            "mlflow.parentRunId": parent.run_id,
            "mlflow.runName": f"scores from {since} to {until}",
        }
        own = found[0] if found else client.create_run(parent.experiment_id, tags=tags)
        briers = {
            f"alpha {each['alpha']:g}/brier": each["brier"] for each in scoring.card["updated"]
        }
        log_facts(client, own.info.run_id, {**_overall(scoring.card), **briers})
        client.set_terminated(own.info.run_id)


def log_ranking(run: OfficeRun, training: str) -> None:
    """Put what the experiment itself shows on the training's parent run."""
    (summary,) = run.lab.warehouse.rows("training.summary", training=training)
    run_id = run.registry.parent_run_id(training)
    if run.state.logged_ranking == training or summary.ranking is None or run_id is None:
        return
    facts = {
        f"ranking/{each['factor']}{key.removeprefix('r2')}": value
        for each in summary.ranking["factors"]
        for key, value in each.items()
        if key.startswith("r2")
    }
    facts |= {
        "ranking/note": summary.ranking["note"],
        **_flat(summary.participants, "participants/"),
    }
    with mlflow_client(run.lab) as client:
        log_facts(client, run_id, facts)
        client.log_dict(run_id, summary.participants, "participants.json")
    run.state.logged_ranking = training


def log_pictures(run: OfficeRun, training: str, pictures: Mapping[str, bytes]) -> None:
    if run_id := run.registry.parent_run_id(training):
        with mlflow_client(run.lab) as client, tempfile.TemporaryDirectory() as scratch:
            for name, png in pictures.items():
                Path(scratch, f"{name}.png").write_bytes(png)
            client.log_artifacts(run_id, scratch, "figures")


def _log_version(
    client: "MlflowClient",
    scoring: Scoring,
    model: ModelKey,
    scores: Mapping[str, Any],
    replay: Mapping[str, Any] | None = None,
) -> None:
    run, card = scoring.run, scoring.card
    assert card is not None
    version = run.registry.versions()[model]
    facts = _flat({**scores, "replay": replay}) | {name: card[name] for name in _SIZES}
    log_facts(client, version.run_id, facts, _next_step(run))
    results = descriptions.of_results(scores, card, replay)
    described = descriptions.of_version(model, run.models.predictor(model).factors, results)
    client.update_model_version(model_name(run.office), str(version.version), described)


def _next_step(run: OfficeRun) -> int:
    """MLflow shows a metric's highest step, and a withdrawn file can lower the count of events."""
    return int(run.lab.warehouse.rows("registry.next_step")[0].step)


def _overall(card: Mapping[str, Any]) -> dict[str, float]:
    keys = "cross_validated", "calibrated", "experiment_gain", "best_alpha", "off_after_min"
    return _flat({**card["baselines"], **{key: card[key] for key in (*keys, *_SIZES)}})


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}/")
        elif name != "alpha" and isinstance(value, int | float):
            flat[prefix + name] = value
    return flat
