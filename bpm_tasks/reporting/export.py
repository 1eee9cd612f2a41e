"""What a paper needs of an office: tables as CSV, and figures as SVG with their data."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from bpm_tasks._util.spreadsheet import csv_text, for_excel
from bpm_tasks.method.experiment import synthesis
from bpm_tasks.method.experiment.reader import Experiment
from bpm_tasks.method.factors import LIGHT_BEFORE
from bpm_tasks.models.experiments import office_experiment
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.history import latest_decision
from bpm_tasks.models.training import learning_curve
from bpm_tasks.reporting import tables
from bpm_tasks.reporting.figures import models as figures
from bpm_tasks.reporting.status import lab_account

_TABLES = ("table-5-transitions", "table-6-observations", "scores", "coefficients", "offices")
_FIGURES = ("curves", "ratios", "errors", "calibration", "replay", "ranking", "learning-curve")
_STATES = {True: "on", False: "off"}


def export(run: OfficeRun, out: Path) -> list[Path]:
    """Writes what the office has data for. Returns the files."""
    lab, training = run.lab, run.current_training()
    accounts, holder = lab_account(lab).offices, latest_decision(lab.warehouse, run.office).holder
    office = accounts[run.office]
    drawn = figures.model_figures(run, office, holder)
    found = {"scores": tables.scores(office), "offices": tables.offices(accounts.values())}
    if experiment := office_experiment(lab, run.office):
        found |= dict(_papers_tables(experiment))
        drawn["learning-curve"] = figures.learning_curve(learning_curve(lab, run.office))
    if run.models.updated_bpms(training):
        drawn["ratios"] = figures.ratio_curves(tables.curves(run, None, with_ratios=True))
    is_calibrated = holder and holder.calibration
    if key := holder if is_calibrated else run.models.latest_calibrated(run.office, training):
        found["coefficients"] = tables.coefficients(run.models.lamp_model(key))
    found |= {name: figure.data for name, figure in drawn.items()}

    files = {f"{name}.csv": _csv(table) for name, table in found.items() if len(table)}
    files |= {f"{name}.svg": figure.file.encode() for name, figure in drawn.items()}
    out.mkdir(parents=True, exist_ok=True)
    # An earlier export's file would pass for this office's.
    for name in (*(f"{n}.csv" for n in _TABLES + _FIGURES), *(f"{n}.svg" for n in _FIGURES)):
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    return [out / name for name in sorted(files)]


def _papers_tables(experiment: Experiment) -> Iterator[tuple[str, pd.DataFrame]]:
    """The HMM's two matrices, of all participants together, with the lit state first."""
    from bpm_tasks.method.experiment.hmm import paper_probabilities

    rows, factors = synthesis.pooled_rows(experiment), experiment.factors.without(LIGHT_BEFORE)
    _, transitions, observations = paper_probabilities(rows, factors)
    states = list(_STATES)
    transitions = transitions.reindex(index=states, columns=states, fill_value=0).round(9)
    transitions = transitions.rename(index=_STATES, columns=lambda lit: f"to_{_STATES[lit]}")
    yield "table-5-transitions", transitions.rename_axis("from").reset_index()
    by_state = observations.reindex(states, fill_value=0).T
    yield (
        "table-6-observations",
        by_state.rename(columns=lambda lit: f"given_{_STATES[lit]}").reset_index(),
    )


def _csv(table: pd.DataFrame) -> bytes:
    cells = table.astype(object).where(table.notna(), None)
    return for_excel(csv_text([list(table), *cells.to_numpy().tolist()]))
