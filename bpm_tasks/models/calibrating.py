"""Fitting an office's calibrated BPM, as seldom as will keep it up to date."""

import json
from datetime import date

from bpm_tasks._util import progress
from bpm_tasks._util.digests import digest
from bpm_tasks.method.lamp.calibration import calibrate
from bpm_tasks.models.evidence import Evidence
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.rule import shortfall

# Each fit is a version. Refitting when the days have grown by half makes ten in the first year.
NEW_DAYS_SHARE = 0.5
# Late data often change one day. More than this has been withdrawn, corrected or outgrown.
STALE_DAYS_SHARE, STALE_DAYS = 0.1, 2


def calibrate_if_due(run: OfficeRun, training: str) -> None:
    evidence, warehouse = run.evidence(), run.lab.warehouse
    calibration = digest(run.office, training, evidence.fingerprint)
    with warehouse.lock("calibration", run.office):
        if run.state.calibration_checked == calibration:
            return
        events, stored = evidence.all_events, run.models.training(training)
        is_possible = stored.factors.sees_lamp and not shortfall(
            len(events), events["day"].nunique(), run.lab.settings.promotion
        )
        if is_possible and _is_due(run, training, evidence):
            progress.report("Calibrating to the office")
            priors = run.models.networks(training) or stored.existing_as_prior
            fitted = calibrate(priors, evidence.record)
            warehouse.run(
                "calibration.add",
                calibration=calibration,
                office=run.office,
                training=training,
                alpha=fitted.alpha,
                model=fitted.held_out.model.to_bytes(),
                stand_ins=fitted.held_out.stand_ins_to_bytes(),
                days=json.dumps(_day_fingerprints(evidence)),
                off_after_min=evidence.record.timer_min(),
            )
        run.state.calibration_checked = calibration


def _is_due(run: OfficeRun, training: str, evidence: Evidence) -> bool:
    latest = run.lab.warehouse.row("calibration.latest", office=run.office, training=training)
    if latest is None or (latest.off_after_min is None) != (evidence.record.timer_min() is None):
        return True
    days, all_days = _day_fingerprints(evidence), evidence.all_events["day"]
    # A day that is merely too old to be scored any more does not make the fit wrong.
    is_full = all_days.nunique() >= run.lab.settings.promotion.recent_days
    oldest = (all_days.min() if is_full else date.min).isoformat()
    stale = [day for day, then in latest.days.items() if day >= oldest and days.get(day) != then]
    has_grown = len(days.keys() - latest.days.keys()) >= NEW_DAYS_SHARE * len(latest.days)
    return has_grown or len(stale) >= max(STALE_DAYS, STALE_DAYS_SHARE * len(latest.days))


def _day_fingerprints(evidence: Evidence) -> dict[str, str]:
    events = evidence.record.events
    decisions = events[["occurred_at", "leave", "work_area_lux", "light_before", "light_on"]]
    lines = decisions.astype({"light_before": float}).to_csv(header=False, index=False).splitlines()
    by_day: dict[str, list[str]] = {}
    for day, line in zip(events["day"], lines, strict=True):
        by_day.setdefault(day.isoformat(), []).append(line)
    return {day: digest(own)[:8] for day, own in by_day.items()}
