"""The stages in their order. A DAG's tasks and the commands call these same functions.

Each stage imports its work when it runs, so that DAG files parse quickly, and each skips what is
done already, so that it can be repeated.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import DEFAULT_OPTIONS, RunOptions
from bpm_tasks.pipeline.cores import on_all_cores

if TYPE_CHECKING:
    from bpm_tasks.models.keys import ModelKey
    from bpm_tasks.models.scoring import Scoring
    from bpm_tasks.sensors.ingest.counts import LoadCounts
    from bpm_tasks.sensors.ingest.remote import Credentials

# It works on one office, and on the training with that id.
Stage = Callable[[OfficeRun, str], object]
_UPDATING = "Updating the offices"


def ingest(lab: Lab) -> tuple[LoadCounts, list[str]]:
    """Load every source and bring the events up to date. Also returns the sources' failures."""
    from bpm_tasks.sensors.ingest.counts import LoadCounts
    from bpm_tasks.sensors.ingest.reread import compare_with_archive

    compare_with_archive(lab, counts := LoadCounts())
    failures = _load_sources(lab, counts)
    _refresh_events(lab, counts)
    record_ingestion(lab)
    progress.tell(counts.summary)
    return counts, failures


def load_sources(
    lab: Lab,
    sources: Sequence[str],
    counts: LoadCounts,
    credentials: Callable[[str], Credentials | None] = lambda _: None,
) -> dict[str, Exception]:
    """Returns the error of each source that failed. It stops no other."""
    from bpm_tasks.sensors.ingest.load import load_source

    errors = {}
    for source in sources:
        try:
            load_source(lab, source, counts, credentials(source))
        except Exception as error:
            errors[source] = error
    return errors


def record_ingestion(lab: Lab) -> None:
    lab.warehouse.run("activity.record", kind="ingestion", office="", detail="")


def withdraw(lab: Lab, file: str, *, undo: bool) -> list[str]:
    """Returns the offices' failures."""
    from bpm_tasks.sensors.ingest.corrections import set_withdrawn

    name = set_withdrawn(lab, file, withdrawn=not undo)
    progress.tell(f"{name} is {'back' if undo else 'withdrawn. The archive keeps it'}.")
    return rescore(lab)


def rebuild(lab: Lab) -> tuple[LoadCounts, list[str]]:
    """Read the whole archive again, and rescore. Also returns what failed, or is lost for good."""
    from bpm_tasks.reporting.words.files import describe_lost
    from bpm_tasks.sensors.ingest.counts import LoadCounts
    from bpm_tasks.sensors.ingest.reread import apply_settings, compare_with_archive

    with lab.warehouse.lock("ingest"):
        lab.warehouse.run("archive.read_all_again")
    compare_with_archive(lab, counts := LoadCounts())
    apply_settings(lab, counts)
    failures = _load_sources(lab, counts) if lab.warehouse.rows("archive.lost") else []
    apply_settings(lab, counts)
    progress.tell(counts.summary)
    lost = [describe_lost(row._asdict()) for row in lab.warehouse.rows("status.lost_files")]
    return counts, failures + rescore(lab) + lost


def augment(lab: Lab, options: RunOptions = DEFAULT_OPTIONS) -> list[str]:
    """Take each office from its experiment to its report. Returns the offices' failures."""
    offices = chosen_offices(lab, options)
    work = partial(_run_office, options, synthesize, (train, calibrate, score, promote, rank))
    # Each training is done in this process, for its first office, so that its progress shows.
    firsts = _first_of_each_training(lab, offices, options)
    failures = [work(lab, office) for office in firsts]
    failures += on_all_cores(work, lab, [name for name in offices if name not in firsts], _UPDATING)
    return list(chain(*failures))


def rescore(lab: Lab) -> list[str]:
    """After a correction, redo the events and what was scored on them. Trains nothing."""
    from bpm_tasks.sensors.ingest.counts import LoadCounts

    _refresh_events(lab, LoadCounts())
    work = partial(_run_office, DEFAULT_OPTIONS, _current_training, (calibrate, score, promote))
    return list(chain(*on_all_cores(work, lab, list(lab.settings.offices), _UPDATING)))


def chosen_offices(lab: Lab, options: RunOptions) -> list[str]:
    for office in options.offices:
        lab.folder.office(office)
    return list(dict.fromkeys(options.offices or lab.settings.offices))


def synthesize(run: OfficeRun) -> str | None:
    """Returns the id of the training that the later stages work on, if there is one."""
    from bpm_tasks.models.training import expand_experiment

    with _stage(run, "synthesize"):
        return expand_experiment(run)


def train(run: OfficeRun, training: str) -> None:
    from bpm_tasks.models.training import adopt_if_current, train_mixtures

    with _stage(run, "train"):
        train_mixtures(run, training)
        if not run.options.dry_run:
            run.registry.register_missing(training)
            adopt_if_current(run, training)


def rank(run: OfficeRun, training: str) -> None:
    from bpm_tasks.models.registry.scores import log_ranking
    from bpm_tasks.models.training import rank_features

    with _stage(run, "rank"):
        rank_features(run.lab, training)
        if not run.options.dry_run:
            log_ranking(run, training)


def calibrate(run: OfficeRun, training: str) -> None:
    from bpm_tasks.models.calibrating import calibrate_if_due

    with _stage(run, "calibrate"):
        if not (run.options.window or run.options.ratios):
            calibrate_if_due(run, training)
        if not run.options.dry_run:
            run.registry.register_missing(training)


def score(run: OfficeRun, training: str) -> None:
    from bpm_tasks.models.registry.scores import log_scores, log_window_scores

    with _stage(run, "score"):
        scoring = run.scoring(training, run.options.window)
        if run.options.dry_run:
            return
        if run.options.window:
            log_window_scores(run, scoring)
            return
        if training == run.state.training:
            run.state.scoring = scoring.id if scoring.card else None
        log_scores(run, scoring)


def promote(run: OfficeRun, training: str) -> str | None:
    """Returns what a rerun found, which is no part of the office's own account."""
    from bpm_tasks.models.promotion import automatic

    with _stage(run, "promote"):
        options = run.options
        if options.is_full_run:
            automatic.promote(run, training)
            return None
        is_preview = options.dry_run or bool(options.window and not options.move_alias)
        ruling = automatic.preview(run, training, is_applied=not is_preview)
        if not is_preview:
            automatic.promote(run, training)
        found = f"{options.rerun_label}. {run.scoring(training, options.window).summary} {ruling}"
        run.lab.warehouse.run("activity.record", kind="rerun", office=run.office, detail=found)
        progress.tell(f"{run.office}: {found}")
        return found


def report(run: OfficeRun) -> None:
    """Shows the office as it stands, whatever window the run looked at."""
    from bpm_tasks.models.promotion.alias import follow_a_move
    from bpm_tasks.models.registry.scores import log_assessment
    from bpm_tasks.reporting.office_report import write_report
    from bpm_tasks.reporting.registry_page import show_in_registry
    from bpm_tasks.reporting.status import office_account

    if run.options.dry_run:
        return
    with _stage(run, "report"), run.lab.warehouse.lock("report", run.office):
        run.state.set_stage_error("report", None)  # Or this report would show the last one's.
        try:
            follow_a_move(run)
        finally:  # A failure of MLflow's costs no report.
            assessed = _assess_holder(run)
            account = office_account(run.lab, run.office)
            write_report(run, account)
        if assessed:
            log_assessment(run, *assessed)
        show_in_registry(run, account)


def _assess_holder(run: OfficeRun) -> tuple[Scoring, ModelKey] | None:
    """Replay the holder, or the best candidate while there is none.

    Events may have come since the last scoring, so the status moves on to this scoring as a whole.
    """
    from bpm_tasks.models.promotion.history import latest_decision

    if (training := run.state.training) is None:
        return None
    scoring = run.scoring(training)
    model = latest_decision(run.lab.warehouse, run.office).holder or scoring.best
    run.state.scoring = scoring.id if scoring.card else None
    if model is None:
        return None
    if scoring.assess(model):
        run.state.assessment = scoring.assessment_id(model)
    return scoring, model


def _load_sources(lab: Lab, counts: LoadCounts) -> list[str]:
    errors = load_sources(lab, lab.settings.sources, counts).values()
    for error in errors:
        if not isinstance(error, UserError):
            raise error
    return list(map(str, errors))


def _refresh_events(lab: Lab, counts: LoadCounts) -> None:
    from bpm_tasks.sensors.events.changes import changed_offices
    from bpm_tasks.sensors.events.refresh import refresh_events
    from bpm_tasks.sensors.ingest.reread import apply_settings

    apply_settings(lab, counts)
    on_all_cores(refresh_events, lab, changed_offices(lab), "Finding the events")


def _first_of_each_training(lab: Lab, offices: list[str], options: RunOptions) -> list[str]:
    from bpm_tasks.models.training import awaited_training

    firsts: dict[str, str] = {}
    for office in offices:
        with suppress(UserError):  # Its own stage will say why.
            if training := awaited_training(OfficeRun(lab, office, options)):
                firsts.setdefault(training, office)
    return list(firsts.values())


def _current_training(run: OfficeRun) -> str | None:
    return run.state.training


def _run_office(
    options: RunOptions,
    training_of: Callable[[OfficeRun], str | None],
    stages: tuple[Stage, ...],
    lab: Lab,
    office: str,
) -> list[str]:
    """Returns its failures."""
    run, failures = OfficeRun(lab, office, options), list[str]()
    with _collect_failure(office, failures):
        if training := training_of(run):
            for stage in stages:
                stage(run, training)
    with _collect_failure(office, failures):
        report(run)
    return list(dict.fromkeys(failures))


@contextmanager
def _collect_failure(office: str, failures: list[str]) -> Iterator[None]:
    """One office's failure stops no other."""
    try:
        yield
    except UserError as error:
        failures.append(f"{office}: {error}")


@contextmanager
def _stage(run: OfficeRun, stage: str) -> Iterator[None]:
    """Keep a stage's failure where `bpm status` finds it, until that stage succeeds."""
    try:
        # Our matrices are small. On a busy machine, BLAS's threads make a fit ten times slower.
        with threadpool_limits(1, "blas"):
            yield
    except UserError as error:
        run.state.set_stage_error(stage, str(error))
        raise
    run.state.set_stage_error(stage, None)
