"""Writing an office's report when what it shows has changed."""

import json
from typing import Any

import pandas as pd

from bpm_tasks._util import progress
from bpm_tasks._util.digests import digest
from bpm_tasks.lab.output import output
from bpm_tasks.models.fingerprint import input_fingerprint
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.history import latest_decision
from bpm_tasks.models.registry.descriptions import of_replay
from bpm_tasks.models.registry.scores import log_pictures
from bpm_tasks.reporting import headline
from bpm_tasks.reporting.findings import describe_findings, describe_unscored
from bpm_tasks.reporting.html import render
from bpm_tasks.reporting.status import office_status


def write_report(run: OfficeRun) -> None:
    lab, office = run.lab, run.office
    reports, name = output(lab.folder, "reports"), f"{office}.html"
    with lab.warehouse.lock("report", office):
        status = office_status(lab, office)
        del status["problem"]  # A report is of results alone.
        training = run.state.training
        shown = digest(input_fingerprint(lab, office), training, status)
        if run.state.report_fingerprint == shown and reports.has(name):
            return
        progress.report("Writing the reports")
        from bpm_tasks.reporting.report import office_figures

        with lab.warehouse.transaction() as transaction:
            days = office_figures.days_by_hours(transaction, office)
            day = office_figures.one_day(transaction, office, lab.settings.zone)
            files = transaction.rows("report.files", office=office)
        models = _models(run, training, status) if training else None
        page = render(
            "report.html",
            name=office,
            office=status,
            models=models,
            days=days,
            day=day,
            files=files,
            findings=[*describe_unscored(status), *describe_findings(status["findings"])],
            headline=headline,
            describe_replay=of_replay,
            timezone=lab.settings.timezone,
            settings=_in_lines(
                lab.folder.office(office).model_dump(
                    mode="json", by_alias=True, exclude_defaults=True
                )
            )
            | _in_lines(lab.settings.promotion.model_dump()),
        )
        reports.write(name, page.encode())
        if training and models:
            log_pictures(run, training, {key: each.png for key, each in models["pictures"].items()})
        run.state.report_fingerprint = shown


def _models(run: OfficeRun, training: str, status: dict[str, Any]) -> dict[str, Any] | None:
    from bpm_tasks.reporting.report import model_figures

    stored, scoring = run.models.training(training), run.scoring(training)
    holder, events = (
        latest_decision(run.lab.warehouse, run.office).holder,
        scoring.evidence.record.events,
    )
    if holder is None and stored.synthetic is None:
        return None
    tested = pd.DataFrame(status["participants"]["contexts"] if status["participants"] else [])
    model = run.models.predictor(holder) if holder else None
    pictures = {"curves": model_figures.curves(stored, model, events, tested)}
    if scoring.card:
        is_ratio = holder and holder.training == training and not holder.calibration
        alpha = holder.alpha if holder and is_ratio else None
        others = headline.score_rows(status)
        if scoring.card["updated"]:
            pictures["errors"] = model_figures.errors_by_ratio(scoring.card, others, alpha)
        if holder:
            pictures["calibration"] = model_figures.calibration(scoring.predictions(holder), events)
    if status["ranking"]:
        pictures["ranking"] = model_figures.ranking(status["ranking"]["factors"], stored.factors)
    return {
        "pictures": pictures,
        "settings": _in_lines(stored.settings.model_dump(mode="json")),
        "digests": stored.digests,
    }


def _in_lines(settings: dict[str, Any]) -> dict[str, str]:
    return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}
