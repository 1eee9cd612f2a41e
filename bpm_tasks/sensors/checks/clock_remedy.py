"""From a clock's measured offset to the downloads that have it, and the lines for `lab.toml`."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks._util.times import DAY_MS, SECOND_MS, from_ms, to_ms
from bpm_tasks.lab.settings import Placement
from bpm_tasks.sensors.checks.clock import LEAST_EVIDENCE, Offset
from bpm_tasks.sensors.checks.finding import Finding
from bpm_tasks.sensors.events.lamp import STALE_MS


def clock_finding(
    offset: Offset, spans_ms: Times, stays: Sequence[Placement], zone: ZoneInfo
) -> Finding:
    """`spans_ms` are the logger's downloads, and `stays` its entries in the office."""
    ahead_ms, first_ms, last_ms, explained_ms = offset
    true_spans_ms = spans_ms - ahead_ms
    right_before_ms = _nearest_other(explained_ms, first_ms, true_spans_ms[:, 0], way=-1)
    right_after_ms = _nearest_other(explained_ms, last_ms, true_spans_ms[:, 1], way=1)
    since_ms, until_ms = int(spans_ms.min()), int(spans_ms.max())
    keys, others = [], []
    if right_before_ms is not None:
        began_ms = _relaunch_ms(spans_ms, ahead_ms, 0, right_before_ms, first_ms)
        since_ms = min(began_ms, right_before_ms)
        keys.append(f"from = {_written(began_ms, zone)}")
        others.append(f"`until = {_written(began_ms, zone)}`")
    if right_after_ms is not None:
        ended_ms = _relaunch_ms(spans_ms, 0, ahead_ms, last_ms, right_after_ms)
        until_ms = max(ended_ms, right_after_ms)
        keys.append(f"until = {_written(ended_ms, zone)}")
        others.append(f"`from = {_written(ended_ms, zone)}`")
    stay = min(stays, key=lambda stay: not to_ms(stay.since) <= first_ms < to_ms(stay.until))
    keys.append(f"clock_ahead_s = {stay.logger.clock_ahead_s + ahead_ms / SECOND_MS:g}")
    detail = (
        f"It is {abs(ahead_ms) // SECOND_MS:,} s {'ahead' if ahead_ms > 0 else 'behind'}. "
        f"In lab.toml, set `{', '.join(keys)}` in its entry"
        + (f", and list it again as it was with {' and with '.join(others)}." if others else ".")
    )
    # Its readings of the stretch lie on top of others, or are missing, as far beyond each end.
    margin_ms = abs(ahead_ms) + STALE_MS
    return Finding(
        "clock", stay.logger.key, "illuminance", since_ms - margin_ms, until_ms + margin_ms, detail
    )


def _nearest_other(explained_ms: Times, time_ms: int, edges_ms: Times, way: int) -> int | None:
    """The nearest switch that way at which the clock was otherwise.

    A clock is not set in mid-download, so a few of those before the download's edge are chance.
    """
    away_ms, edges_away_ms = way * (explained_ms - time_ms), way * (edges_ms - time_ms)
    edge_ms = min(edges_away_ms[edges_away_ms >= 0], default=0)
    away_ms = np.sort(away_ms[away_ms > 0])
    if (away_ms <= edge_ms).sum() < LEAST_EVIDENCE:
        away_ms = away_ms[away_ms > edge_ms]
    return time_ms + way * int(away_ms[0]) if len(away_ms) else None


def _relaunch_ms(
    spans_ms: Times, ahead_ms: int, was_ahead_ms: int, after_ms: int, by_ms: int
) -> int:
    """The true start of the download that best follows on from the last, on corrected clocks."""
    firsts_ms, lasts_ms = spans_ms[np.argsort(spans_ms[:, 1])].T
    starts_ms, ends_before_ms = firsts_ms[1:] - ahead_ms, lasts_ms[:-1] - was_ahead_ms
    possible = np.flatnonzero((starts_ms >= after_ms - DAY_MS) & (starts_ms <= by_ms + DAY_MS))
    if not len(possible):
        return after_ms
    usual_gap_ms = np.median(firsts_ms[1:] - lasts_ms[:-1]) if len(starts_ms) > 2 else 0
    misfit_ms = np.abs(starts_ms - ends_before_ms - usual_gap_ms)
    return int(starts_ms[possible[misfit_ms[possible].argmin()]])


def _written(time_ms: int, zone: ZoneInfo) -> str:
    return from_ms(time_ms).astimezone(zone).isoformat(timespec="seconds")
