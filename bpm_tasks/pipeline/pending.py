"""Which offices have work waiting. Airflow's asset event only wakes the DAG, which asks here."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bpm_tasks._util.errors import Unavailable, UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.fingerprint import input_fingerprint
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.registry.aliases import aliased_versions
from bpm_tasks.models.registry.files import holder_lacks_files
from bpm_tasks.pipeline import stages


def pending_offices(lab: Lab) -> list[str]:
    runs = [OfficeRun(lab, office) for office in lab.settings.offices]
    aliased = None
    with suppress(Unavailable):  # Ingestion goes on while MLflow is down.
        aliased = aliased_versions(lab)
    return [run.office for run in runs if _has_work(run, aliased)]


def _has_work(run: OfficeRun, aliased: Mapping[str, int] | None) -> bool:
    last_seen = run.state.alias_last_seen
    if last_seen and aliased is not None and aliased.get(run.office, 0) != int(last_seen):
        return True  # Someone has moved or removed the alias in MLflow.
    is_finished = run.state.finished_inputs == input_fingerprint(run.lab, run.office)
    return not is_finished or holder_lacks_files(run)


@dataclass(frozen=True)
class Work:
    """What an office's first task passes on to its others."""

    inputs: str  # Their fingerprint when the work began.
    training: str | None
    needs_training: bool  # Whether the stages of training and ranking have anything to do.


def start_work(run: OfficeRun) -> Work:
    """Expands the office's experiment.

    If the user made a mistake in the inputs, they count as finished. Otherwise the office would
    fail again after every ingestion, though only a change to them can mend it.
    """
    inputs = input_fingerprint(run.lab, run.office)
    try:
        training = stages.synthesize(run)
    except UserError:
        run.state.finished_inputs = inputs
        raise
    return Work(inputs, training, training is not None and _needs_training(run, training))


def finish_work(run: OfficeRun, work: Work) -> None:
    if run.options.is_full_run:
        run.state.finished_inputs = work.inputs


def _needs_training(run: OfficeRun, training: str) -> bool:
    # A stage's failure is shown until that stage has run again.
    has_problem = bool(run.lab.warehouse.value("status.problem", office=run.office))
    is_ranked = run.state.logged_ranking == training or not run.models.updated_bpms(training)
    return run.state.training != training or not is_ranked or has_problem
