"""The stages in their order. A DAG's tasks and the commands call these same functions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpm_tasks.errors import UserError
from bpm_tasks.events.refresh import refresh_events
from bpm_tasks.ingest.load import SourceError, Tally, apply_settings, load_source
from bpm_tasks.lab.opened import Lab


def ingest(lab: Lab) -> tuple[Tally, list[str]]:
    """Load every source and bring the events up to date. Also returns the sources' failures."""
    tally, failures = Tally(), []
    for source in lab.settings.sources:
        try:
            load_source(lab, source, tally)
        except SourceError as error:
            failures.append(str(error))
    _refresh(lab, tally)
    return tally, failures


def follow_up(lab: Lab) -> list[str]:
    """After a correction, redo the events, and what was scored on them. Trains nothing."""
    _refresh(lab, Tally())
    return _each_office(
        lab, lambda lab, office: lab.warehouse.mark(office, "training"), score, promote
    )


def _refresh(lab: Lab, tally: Tally) -> None:
    apply_settings(lab, tally)
    for office in lab.settings.offices:
        refresh_events(lab, office)


def synthesize(lab: Lab, office: str) -> str | None:
    from bpm_tasks.training import steps

    with _problem_kept(lab, office):
        return steps.synthesize(lab, office)


def train(lab: Lab, office: str, training: str) -> None:
    from bpm_tasks.registry.versions import register
    from bpm_tasks.training.steps import train_mixtures

    with _problem_kept(lab, office):
        train_mixtures(lab, training)
        register(lab, office, training)
        lab.warehouse.set_mark(office, "training", training)


def rank(lab: Lab, office: str, training: str) -> None:
    from bpm_tasks.registry.scores import log_ranking
    from bpm_tasks.training.steps import rank_features

    with _problem_kept(lab, office):
        rank_features(lab, training)
        log_ranking(lab, office, training)


def score(lab: Lab, office: str, training: str) -> None:
    from bpm_tasks.registry.scores import log_scores
    from bpm_tasks.scoring import steps

    with _problem_kept(lab, office):
        scoring = steps.score(lab, office, training)
        lab.warehouse.set_mark(office, "scoring", scoring.scoring)
        log_scores(lab, office, scoring)


def promote(lab: Lab, office: str, training: str) -> None:
    from bpm_tasks.promotion import steps

    with _problem_kept(lab, office):
        steps.promote(lab, office, training)


def augment(lab: Lab) -> list[str]:
    """Take each office from its experiment to a decision. Returns the offices' failures."""
    return _each_office(lab, synthesize, train, score, promote, rank)


def _each_office(
    lab: Lab,
    training_of: Callable[[Lab, str], str | None],
    *stages: Callable[[Lab, str, str], None],
) -> list[str]:
    failures = []
    for office in lab.settings.offices:
        try:
            if training := training_of(lab, office):
                for stage in stages:
                    stage(lab, office, training)
        except UserError as error:
            failures.append(f"{office}: {error}")
    return failures


@contextmanager
def _problem_kept(lab: Lab, office: str) -> Iterator[None]:
    """Keep a stage's failure where `bpm status` finds it, until a stage succeeds."""
    try:
        yield
    except UserError as error:
        lab.warehouse.set_mark(office, "problem", str(error))
        raise
    lab.warehouse.set_mark(office, "problem", None)
