"""The simulated years in figures."""

from typing import Any

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.lamp.chain import Lighting

INTERVAL = 0.95
FIGURES = ("lit_hours", "switchings", "kwh")


def yearly_figures(lighting: Lighting, watts: float) -> list[float]:
    (lit_hours,), (switch_ons,) = lighting.lit_hours, lighting.switch_ons
    return [lit_hours, switch_ons, lit_hours * watts / 1000]


def with_intervals(years: Floats, uncertain_years: Floats | None = None) -> dict[str, Any]:
    """Each figure's mean, and the range that holds `INTERVAL` of either set of years."""
    tails = [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2]
    sets = [years] if uncertain_years is None else [years, uncertain_years]
    ends = np.concatenate([np.quantile(each, tails, axis=0) for each in sets])
    points = {"mean": years.mean(axis=0), "low": ends.min(axis=0), "high": ends.max(axis=0)}
    return {
        figure: {point: rounded(values[at]) for point, values in points.items()}
        for at, figure in enumerate(FIGURES)
    }


def representative_year(years: Floats) -> int:
    """The one whose lit hours are nearest the mean."""
    return int(np.abs(years[:, 0] - years[:, 0].mean()).argmin())


def rounded(value: float) -> float:
    return round(float(value), 3)
