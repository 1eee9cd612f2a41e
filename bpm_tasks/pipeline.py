"""The stages in their order. A DAG's tasks and the commands call these same functions.

Each stage imports its work when it runs, so that DAG files parse quickly, and each skips what is
done already, so that it can be repeated.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bpm_tasks import progress
from bpm_tasks.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.rerun import EVERYDAY, Rerun

if TYPE_CHECKING:
    from bpm_tasks.ingest.load import Tally

Stage = Callable[[Lab, str, str, Rerun], None]


def ingest(lab: Lab) -> tuple["Tally", list[str]]:
    """Load every source and bring the events up to date. Also returns the sources' failures."""
    from bpm_tasks.ingest.load import Tally, load_source

    tally, failures = Tally(), []
    for source in lab.settings.sources:
        try:
            load_source(lab, source, tally)
        except UserError as error:
            failures.append(str(error))
    _refresh(lab, tally)
    return tally, failures


def augment(lab: Lab, rerun: Rerun = EVERYDAY) -> list[str]:
    """Take each office from its experiment to its report. Returns the offices' failures."""
    stages = train, score, promote, rank
    return _each_office(lab, rerun, lambda office: synthesize(lab, office, rerun), stages)


def follow_up(lab: Lab) -> list[str]:
    """After a correction, redo the events and what was scored on them. Trains nothing."""
    from bpm_tasks.ingest.load import Tally

    _refresh(lab, Tally())
    stages = train, score, promote
    return _each_office(
        lab, EVERYDAY, lambda office: lab.warehouse.mark(office, "training"), stages
    )


def chosen_offices(lab: Lab, rerun: Rerun) -> list[str]:
    for office in rerun.offices:
        lab.folder.office(office)
    return list(dict.fromkeys(rerun.offices or lab.settings.offices))


def synthesize(lab: Lab, office: str, rerun: Rerun) -> str | None:
    """Returns the id of the training that the later stages work on, if there is an experiment."""
    from bpm_tasks.training import steps

    with _problem_kept(lab, office, "synthesize"):
        # An office whose experiment is taken away keeps its models, and they are still scored.
        return steps.synthesize(lab, office, rerun) or lab.warehouse.mark(office, "training")


def train(lab: Lab, office: str, training: str, rerun: Rerun) -> None:
    from bpm_tasks.registry.versions import is_registered, register
    from bpm_tasks.training import steps

    with _problem_kept(lab, office, "train"):
        steps.train_mixtures(lab, training)
        if not rerun.dry_run:
            if not is_registered(lab, office, training):  # Else MLflow need not be imported.
                register(lab, office, training)
            steps.adopt_if_current(lab, office, training)


def rank(lab: Lab, office: str, training: str, rerun: Rerun) -> None:
    from bpm_tasks.registry.scores import log_ranking
    from bpm_tasks.training.steps import rank_features

    with _problem_kept(lab, office, "rank"):
        rank_features(lab, training)
        if not rerun.dry_run:
            log_ranking(lab, office, training)


def score(lab: Lab, office: str, training: str, rerun: Rerun) -> None:
    from bpm_tasks.registry.scores import log_scores, log_window_scores
    from bpm_tasks.scoring import steps

    with _problem_kept(lab, office, "score"):
        scoring = steps.score(lab, office, training, rerun)
        if not rerun.is_everyday:
            progress.tell(f"{office}: {scoring.summary}")
        if rerun.dry_run:
            return
        if rerun.has_window:
            log_window_scores(lab, office, scoring, rerun)
            return
        if training == lab.warehouse.mark(office, "training"):
            lab.warehouse.set_mark(office, "scoring", scoring.scoring)
        log_scores(lab, office, scoring)


def promote(lab: Lab, office: str, training: str, rerun: Rerun) -> None:
    from bpm_tasks.promotion import steps

    with _problem_kept(lab, office, "promote"):
        if rerun.dry_run or (rerun.has_window and not rerun.move_alias):
            progress.tell(
                f"{office}: the alias is left alone. {steps.preview(lab, office, training, rerun)}"
            )
        else:
            steps.promote(lab, office, training, rerun)


def report(lab: Lab, office: str, rerun: Rerun = EVERYDAY) -> None:
    """The report is of the office as it stands, whatever the rerun looked at."""
    from bpm_tasks.report.write import write_report

    if not rerun.dry_run:
        with _problem_kept(lab, office, "report"):
            write_report(lab, office)


def _refresh(lab: Lab, tally: "Tally") -> None:
    from bpm_tasks.events.refresh import refresh_events
    from bpm_tasks.ingest.load import apply_settings

    apply_settings(lab, tally)
    for office in lab.settings.offices:
        refresh_events(lab, office)


def _each_office(
    lab: Lab, rerun: Rerun, training_of: Callable[[str], str | None], stages: tuple[Stage, ...]
) -> list[str]:
    failures: list[str] = []
    for office in chosen_offices(lab, rerun):
        with _noted(office, failures):
            if training := training_of(office):
                for stage in stages:
                    stage(lab, office, training, rerun)
        with _noted(office, failures):
            report(lab, office, rerun)
    return list(dict.fromkeys(failures))


@contextmanager
def _noted(office: str, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        failures.append(f"{office}: {error}")


@contextmanager
def _problem_kept(lab: Lab, office: str, stage: str) -> Iterator[None]:
    """Keep a stage's failure where `bpm status` finds it, until that stage succeeds."""
    try:
        yield
    except UserError as error:
        lab.warehouse.set_mark(office, f"problem in {stage}", str(error))
        raise
    lab.warehouse.set_mark(office, f"problem in {stage}", None)
