"""The simulated years in figures."""

from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.design.lighting import Lighting

INTERVAL = 0.95


def yearly_figures(lighting: Lighting, watts: float) -> dict[str, Floats]:
    lit_hours = lighting.lit_hours
    kwh = lit_hours * watts / 1000
    return {"lit_hours": lit_hours, "switchings": lighting.switch_ons, "kwh": kwh}


def with_intervals(figures: dict[str, Floats]) -> dict[str, Any]:
    """Each figure's mean, and the range that holds `INTERVAL` of the years."""
    summary = {}
    for name, values in figures.items():
        low, high = np.quantile(values, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2])
        points = {"mean": values.mean(), "low": low, "high": high}
        summary[name] = {point: rounded(value) for point, value in points.items()}
    return summary


def representative_year(lit_hours: Floats) -> int:
    return int(np.abs(lit_hours - lit_hours.mean()).argmin())


def rounded(value: float) -> float:
    return round(float(value), 3)
