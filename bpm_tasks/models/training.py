"""Synthesis, training, ranking and the learning curve. Each runs once, and keeps its result."""

import json

import pandas as pd

from bpm_tasks._util import progress
from bpm_tasks._util.digests import digest
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method import versions
from bpm_tasks.method.experiment import synthesis
from bpm_tasks.method.experiment.participants import disagreement
from bpm_tasks.method.experiment.ranking import rank_factors
from bpm_tasks.method.experiment.reader import Experiment
from bpm_tasks.method.network.convergence import check_steps_suffice
from bpm_tasks.method.settings import MethodSettings
from bpm_tasks.models.experiments import office_experiment, record_experiment
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import DEFAULT_OPTIONS
from bpm_tasks.models.stored import StoredCheckpoint, StoredModels


def expand_experiment(run: OfficeRun) -> str | None:
    """Expand the office's experiment with the HMM. Returns the id of the training to work on.

    An office that never had an experiment gets a training with no updated BPMs, and is calibrated
    from the existing BPM. One whose experiment is taken away keeps its models.
    """
    lab, experiment = run.lab, office_experiment(run.lab, run.office)
    record_experiment(run, experiment)
    if experiment is None:
        current = run.state.training
        if lab.settings.method.follows_paper or (current and run.models.updated_bpms(current)):
            return current
    training, fingerprint, settings = _wanted_training(run, experiment)
    with lab.warehouse.lock("synthesis", training):
        if lab.warehouse.row("training.summary", training=training) is None:
            lab.warehouse.run(
                "training.add",
                training=training,
                fingerprint=fingerprint,
                settings=settings.model_dump_json(),
                **_findings(experiment, settings),
            )
    return training


def awaited_training(run: OfficeRun) -> str | None:
    """The id of the training that the office needs, if it is not yet trained and ranked."""
    if (experiment := office_experiment(run.lab, run.office)) is None:
        return None
    training, *_ = _wanted_training(run, experiment)
    stored = run.lab.warehouse.row("training.summary", training=training)
    return None if stored and stored.ranking and run.models.updated_bpms(training) else training


def _wanted_training(
    run: OfficeRun, experiment: Experiment | None
) -> tuple[str, str, MethodSettings]:
    """Its id, its fingerprint and its settings."""
    # With no experiment there is nothing to train again, or at other ratios.
    options, settings = run.options if experiment else DEFAULT_OPTIONS, run.lab.settings.method
    if options.ratios:
        settings = MethodSettings.model_validate({**dict(settings), "ratios": options.ratios})
    fingerprint = _fingerprint(experiment, settings)
    if options.retrain:
        return digest(fingerprint, options.retrain), fingerprint, settings
    return _latest_training(run.lab, run.office, fingerprint), fingerprint, settings


def _findings(experiment: Experiment | None, settings: MethodSettings) -> dict[str, object]:
    """The columns of a training that come from its experiment."""
    if experiment is None:
        return {"digests": "{}", "synthetic_ive": None, "participants": None, "ranking": None}
    check_steps_suffice(settings)
    progress.report("Expanding the experiment")
    return {
        "digests": json.dumps({"experiment": experiment.digest}),
        "synthetic_ive": synthesis.synthesize(experiment, settings).to_bytes(),
        "participants": json.dumps(disagreement(experiment)),
        # The paper's ranking trains networks, which is a stage of its own.
        "ranking": None if settings.follows_paper else json.dumps(rank_factors(experiment)),
    }


def adopt_if_current(run: OfficeRun, training: str) -> None:
    """Make it the office's training, unless it is of other ratios, or a repeat of an old task."""
    if training != run.state.training:
        fingerprint = _fingerprint(office_experiment(run.lab, run.office), run.lab.settings.method)
        if training == _latest_training(run.lab, run.office, fingerprint):
            run.state.training = training


def _fingerprint(experiment: Experiment | None, settings: MethodSettings) -> str:
    version = versions.PAPER_METHOD_VERSION if settings.follows_paper else versions.METHOD_VERSION
    return digest(version, experiment and experiment.digest, settings.under_first_names())


def _latest_training(lab: Lab, office: str, fingerprint: str) -> str:
    """The first training is named by its fingerprint. One forced for this office succeeds it."""
    forced = lab.warehouse.row("training.latest_registered", office=office, fingerprint=fingerprint)
    return str(forced.training) if forced else fingerprint


def train_mixtures(run: OfficeRun, training: str) -> None:
    """Train the updated BPM of every ratio."""
    lab = run.lab
    with lab.warehouse.lock("training", training):
        if lab.warehouse.rows("training.ratios", training=training):
            return
        stored = StoredModels(lab.warehouse).training(training)
        if stored.synthetic is None:
            return
        lab.warehouse.run("activity.record", kind="training", office=run.office, detail=training)
        progress.report("Starting TensorFlow")
        from bpm_tasks.method.network import mixture

        checkpoint = StoredCheckpoint(lab.warehouse, training, "mixtures")
        trained = mixture.train(stored.synthetic, stored.settings, progress.report, checkpoint)
        with lab.warehouse.transaction() as transaction:
            transaction.run("training.drop_checkpoint", training=training, job=checkpoint.job)
            transaction.run(
                "training.add_digests", training=training, digests=json.dumps(trained.digests)
            )
            for updated in trained.updated:
                facts = {k: v for k, v in vars(updated).items() if k not in ("alpha", "network")}
                transaction.run(
                    "training.add_updated_bpm",
                    training=training,
                    alpha=updated.alpha,
                    network=updated.network.to_bytes(),
                    facts=json.dumps(facts),
                )


def rank_features(lab: Lab, training: str) -> None:
    with lab.warehouse.lock("ranking", training):
        if lab.warehouse.rows("training.summary", training=training)[0].ranking:
            return
        stored = StoredModels(lab.warehouse).training(training)
        if stored.synthetic is None:
            return
        from bpm_tasks.method.network import ranking

        checkpoint = StoredCheckpoint(lab.warehouse, training, "ranking")
        found = ranking.rank_features(
            stored.synthetic, stored.settings, progress.report, checkpoint
        )
        with lab.warehouse.transaction() as transaction:
            transaction.run("training.drop_checkpoint", training=training, job=checkpoint.job)
            transaction.run("training.add_ranking", training=training, ranking=json.dumps(found))


def learning_curve(lab: Lab, office: str) -> pd.DataFrame:
    """The error against the number of training rows. The first time, it trains for some seconds."""
    experiment, settings = office_experiment(lab, office), lab.settings.method
    if experiment is None:
        raise UserError(f"{office} has no `experiment` in lab.toml.")
    key = {"fingerprint": _fingerprint(experiment, settings)}
    if lab.warehouse.row("training.learning_curve", **key) is None:
        from bpm_tasks.method.network import learning_curve as method

        synthetic = synthesis.synthesize(experiment, settings)
        curve = method.learning_curve(synthetic, settings, progress.report)
        found = json.dumps({"rows": curve.rows, "mae": curve.mae, "knee": curve.knee})
        lab.warehouse.run("training.add_learning_curve", **key, curve=found)
    stored = lab.warehouse.value("training.learning_curve", **key)
    table = pd.DataFrame({"rows": stored["rows"], "mae": stored["mae"]})
    return table.assign(is_knee=table["rows"] == stored["knee"])
