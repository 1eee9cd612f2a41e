"""Replay: a model runs freely through the measured presence and daylight of unseen days."""

from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.lamp import chain
from bpm_tasks.method.lamp.held_out import HeldOut
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.lamp.record import SETTLING_H, OfficeRecord
from bpm_tasks.method.lightswitch import ExistingBpm

RUNS = 200
_RUNS_AT_ONCE = 25
# Events are read to a few minutes, so a smaller miss says nothing of the model.
LEAST_MISS = 0.05


def replay(
    held_out: HeldOut, doubt: LampModel, existing: ExistingBpm, record: OfficeRecord
) -> dict[str, Any] | None:
    """Lit hours: the model's, with the range that the uncertainty of `doubt` allows."""
    visits, rng = record.visits, np.random.default_rng(0)
    if not len(visits):
        return None
    log_odds = np.empty((2, 1, len(visits.steps.kinds)))
    for own, model in held_out.assign(record.visit_days[visits.steps.visit]):
        log_odds[..., own] = chain.model_log_odds(model, visits)[..., own]
    off_after_h = np.empty(len(visits))
    for days in record.folds:
        off_after_h[np.isin(record.visit_days, days)] = (record.timer_min(days) or np.inf) / 60
    lit_before = record.is_lit(visits.entry_h - SETTLING_H)

    def lit_hours(log_odds: Floats, *, unsure: bool = False) -> Floats:
        batches = []
        for _ in range(RUNS // _RUNS_AT_ONCE):
            drawn = log_odds
            if unsure:
                drawn = chain.with_uncertainty(drawn, doubt, visits, _RUNS_AT_ONCE, rng)
            lighting = chain.run_lamp(visits, drawn, off_after_h, rng, _RUNS_AT_ONCE, lit_before)
            batches.append(lighting.lit_hours)
        return np.concatenate(batches)

    ours, measured = float(lit_hours(log_odds).mean()), record.lit_hours
    # The spread is measured around the doubt's own model, where its covariance holds.
    centre = log_odds if doubt is held_out.model else chain.model_log_odds(doubt, visits)
    spread = np.quantile(lit_hours(centre, unsure=True), [0.025, 0.975])
    moved_h = 0 if doubt is held_out.model else ours - lit_hours(centre).mean()
    low, high = (spread + moved_h).clip(min=0).tolist()
    published = chain.lightswitch_log_odds(existing, visits, record.timer_min() is not None)
    return {
        "lit_hours": ours,
        "low": low,
        "high": high,
        "measured_lit_hours": measured,
        "existing_lit_hours": float(lit_hours(published).mean()),
        "hours": float((visits.until_h - visits.entry_h).sum()),
        "misses": not low <= measured <= high and abs(ours - measured) > LEAST_MISS * measured,
    }
