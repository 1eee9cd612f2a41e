"""Fitting an office's calibrated BPM, as seldom as will keep it up to date."""

import json
from collections import defaultdict
from datetime import date

from bpm_tasks._util import progress
from bpm_tasks._util.digests import digest
from bpm_tasks.method.lamp.calibration import calibrate
from bpm_tasks.method.lamp.model import STAY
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
            networks, existing = run.models.networks(training), stored.existing_as_prior
            fitted = calibrate(networks or existing, evidence.record)
            unaided = calibrate(existing, evidence.record).held_out if networks else None
            warehouse.run(
                "calibration.add",
                calibration=calibration,
                office=run.office,
                training=training,
                alpha=fitted.alpha,
                model=fitted.held_out.model.to_bytes(),
                stand_ins=fitted.held_out.stand_ins_to_bytes(),
                unaided_model=unaided and unaided.model.to_bytes(),
                unaided_stand_ins=unaided and unaided.stand_ins_to_bytes(),
                days=json.dumps(_day_fingerprints(evidence)),
                off_after_min=evidence.record.timer_min(),
            )
        run.state.calibration_checked = calibration


def _is_due(run: OfficeRun, training: str, evidence: Evidence) -> bool:
    latest = run.models.latest_calibrated(run.office, training)
    if latest is None:
        return True
    fitted_days, timer_min = run.models.fitted_to(latest)
    if (timer_min is None) != (evidence.record.timer_min() is None):
        return True
    days, all_days = _day_fingerprints(evidence), evidence.all_events["day"]
    # A day that is merely too old to be scored any more does not make the fit wrong.
    is_full = all_days.nunique() >= run.lab.settings.promotion.recent_days
    oldest = (all_days.min() if is_full else date.min).isoformat()
    stale = [day for day, then in fitted_days.items() if day >= oldest and days.get(day) != then]
    has_grown = len(days.keys() - fitted_days.keys()) >= NEW_DAYS_SHARE * len(fitted_days)
    return has_grown or len(stale) >= max(STALE_DAYS, STALE_DAYS_SHARE * len(fitted_days))


def _day_fingerprints(evidence: Evidence) -> dict[str, str]:
    record = evidence.record
    decisions = record.events[["occurred_at", "leave", "work_area_lux", "light_before", "light_on"]]
    # An absence runs on into later days, whose data must not make its own day look changed.
    stays = record.between_events.query(f"kind == {STAY}")
    lines_by_day = defaultdict(list)
    for days, table in (
        (record.event_days, decisions.astype({"light_before": float})),
        (stays["day"], stays),
    ):
        for day, line in zip(
            days, table.to_csv(header=False, index=False).splitlines(), strict=True
        ):
            lines_by_day[date.fromordinal(day).isoformat()].append(line)
    return {day: digest(lines)[:8] for day, lines in lines_by_day.items()}
