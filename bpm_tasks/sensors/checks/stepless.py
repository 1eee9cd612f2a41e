"""Switches that the desk should have shown and did not, for whatever reason."""

from collections.abc import Iterator

import numpy as np

from bpm_tasks._util.times import HOUR_MS
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.sensors.checks.desk import Desk
from bpm_tasks.sensors.checks.switches import Switches, best_run, is_at

LEAST_EVIDENCE = 10
_AGAINST_SHOWN = 3
# In a brighter hour, or between rarer readings, daylight can hide a lamp's step.
DIM_LUX, LEAST_READINGS_AN_HOUR = 300, 20


def stepless_stretches(switches: Switches, desk: Desk) -> Iterator[tuple[int, int]]:
    """Each runs from the last switch that did show to the next."""
    seen_lux = np.abs(desk.steps.lux[is_at(desk.steps, switches.times_ms)])
    least_lux = np.quantile(seen_lux, 0.75) / 5 if len(seen_lux) else 0
    is_shown = switches.shown_by(
        desk.steps.where(np.abs(desk.steps.lux) >= least_lux), CLOCK_SKEW_MS
    )
    is_clear = (desk.lowest_lux <= DIM_LUX) & (desk.readings >= LEAST_READINGS_AN_HOUR)
    should_show = np.isin(switches.times_ms // HOUR_MS * HOUR_MS, desk.hours_ms[is_clear])
    evidence = np.where(is_shown, -_AGAINST_SHOWN, should_show).astype(float)
    while (best := best_run(evidence))[0] >= LEAST_EVIDENCE:
        run = best[1]
        ends_ms = np.r_[desk.hours_ms[0], switches.times_ms, desk.hours_ms[-1] + HOUR_MS]
        yield int(ends_ms[run.start]), int(ends_ms[run.stop + 1])
        evidence[run] = -len(evidence)
