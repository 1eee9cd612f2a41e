"""What is found out about registered models: their errors, replay, ranking and figures."""

import math
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry import descriptions
from bpm_tasks.models.registry.names import model_name
from bpm_tasks.models.registry.runs import describe_run, log_facts, window_run
from bpm_tasks.models.registry.scoreboard import MetricsByRun, scoreboard
from bpm_tasks.models.scoring import Scoring

_SIZES = ("events", "entries", "days")
_FIGURES = ("curves", "errors", "calibration", "replay", "ranking")
_SCORE = re.compile(r"brier|log_loss|calibration_error|context_mae|replay/|experiment_gain|best_")


def log_scores(run: OfficeRun, scoring: Scoring) -> None:
    run.registry.ensure_registered(scoring.training)
    with run.lab.warehouse.lock("registry", run.office):
        parent_id, logged = run.registry.parent_run_id(scoring.training), run.state.logged_scoring
        scoring_id = scoring.id if scoring.card else None
        if parent_id is None or logged == scoring_id:
            return
        if card := scoring.card:
            results = {
                model: (_facts(scores, card), descriptions.of_results(scores, card))
                for model, scores in scoring.scores.items()
            }
            _log_versions(run, results, {parent_id: _overall(card)})
        else:
            _withdraw_scores(run)
        run.state.logged_scoring, run.state.logged_assessment = scoring_id, None


def log_assessment(run: OfficeRun, scoring: Scoring, model: ModelKey) -> None:
    """The model may be a holder that is no longer among the candidates."""
    if run.state.logged_scoring != (scoring.id if scoring.card else None):
        log_scores(run, scoring)
    assessment, card = scoring.assess(model), scoring.card
    facts, results = {}, descriptions.NO_SCORE
    if assessment and card:
        facts = _facts({**assessment["scores"], "replay": assessment["replay"]}, card)
        results = descriptions.of_results(assessment["scores"], card, assessment["replay"])
    if run.state.is_of_earlier_experiment(model.training):
        results += " This version comes from an earlier experiment."
    with run.lab.warehouse.lock("registry", run.office):
        said = digest(scoring.assessment_id(model), results)
        if run.state.logged_assessment == said or model not in run.registry.versions():
            return
        _log_versions(run, {model: (facts, results)}, {})
        run.state.logged_assessment = said


def log_window_scores(run: OfficeRun, scoring: Scoring) -> None:
    """Scores on a window of days get a run of their own, and leave the versions' scores alone."""
    if not scoring.scores or scoring.card is None:
        return
    run.registry.ensure_registered(scoring.training)
    with run.lab.warehouse.lock("registry", run.office), mlflow_client(run.lab) as client:
        parent = client.get_run(str(run.registry.parent_run_id(scoring.training))).info
        found = window_run(client, parent.experiment_id, scoring.id)
        if found and found.info.status == "FINISHED":
            return
        tags = {
            "training": scoring.training,
            "scoring": scoring.id,
            "mlflow.parentRunId": parent.run_id,
            "mlflow.runName": f"scores {run.options.window}",
        }
        own = found or client.create_run(parent.experiment_id, tags=tags)
        briers = {
            f"alpha {each['alpha']:g}/brier": each["brier"] for each in scoring.card["updated"]
        }
        log_facts(client, own.info.run_id, {**_overall(scoring.card), **briers})
        describe_run(client, own, scoring.summary)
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


def log_figures(run: OfficeRun, training: str, svgs: Mapping[str, str]) -> None:
    """They replace the run's earlier figures, some of which may no longer have any data."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    if run_id := run.registry.parent_run_id(training):
        with mlflow_client(run.lab) as client, tempfile.TemporaryDirectory() as scratch:
            for name, svg in svgs.items():
                Path(scratch, f"{name}.svg").write_text(svg, "utf-8")
            location = client.get_run(run_id).info.artifact_uri
            files = get_artifact_repository(location, client.tracking_uri)
            for old in files.list_artifacts("figures"):
                file = Path(old.path)
                if file.stem in _FIGURES and not Path(scratch, file.name).exists():
                    files.delete_artifacts(old.path)
            files.log_artifacts(scratch, "figures")


def _log_versions(
    run: OfficeRun,
    results: Mapping[ModelKey, tuple[Mapping[str, float], str]],
    of_other_runs: MetricsByRun,
) -> None:
    """`results` has each version's metrics, and the same in words."""
    versions = run.registry.versions()
    metrics = {versions[model].run_id: facts for model, (facts, _) in results.items()}
    described = {
        versions[model].version: descriptions.of_version(
            model, run.models.predictor(model).factors, words
        )
        for model, (_, words) in results.items()
    }
    with scoreboard(run.lab) as board:
        board.log({**metrics, **of_other_runs})
        board.describe(model_name(run.office), described)


def _withdraw_scores(run: OfficeRun) -> None:
    """MLflow cannot delete a metric, so each score's latest value becomes NaN."""

    def no_scores(run_id: str) -> dict[str, float]:
        logged = client.get_run(run_id).data.metrics
        sizes = {name: 0.0 for name in _SIZES if name in logged}
        return sizes | {name: math.nan for name in logged if _SCORE.search(name)}

    versions = run.registry.versions()
    with mlflow_client(run.lab) as client:
        results = {
            model: (no_scores(row.run_id), descriptions.NO_SCORE) for model, row in versions.items()
        }
        parents = {
            each: no_scores(each) for each in {row.parent_run_id for row in versions.values()}
        }
    _log_versions(run, results, parents)


def _facts(scores: Mapping[str, Any], card: Mapping[str, Any]) -> dict[str, float]:
    return _flat(scores) | {name: card[name] for name in _SIZES}


def _overall(card: Mapping[str, Any]) -> dict[str, float]:
    keys = "cross_validated", "calibrated", "experiment_gain", "best_alpha", "off_after_min"
    return _facts({**card["baselines"], **{key: card[key] for key in keys}}, card)


def _flat(nested: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, value in nested.items():
        if isinstance(value, Mapping):
            flat |= _flat(value, f"{prefix}{name}/")
        elif name != "alpha" and isinstance(value, int | float):
            flat[prefix + name] = value
    return flat
