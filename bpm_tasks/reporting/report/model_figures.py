"""Figures of the models. They hold totals alone, and say nothing of when anyone was in."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.experiment.synthesis import SyntheticIve
from bpm_tasks.method.factors import LIGHT_BEFORE, Factors
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.network.preprocessing import existing_chances
from bpm_tasks.method.predictor import Network
from bpm_tasks.method.scoring.measures import calibration_band
from bpm_tasks.method.scoring.names import BASELINES
from bpm_tasks.models.stored import StoredTraining
from bpm_tasks.reporting.report.canvas import ACCENT, DARK, LIGHT, Picture, panels, picture

_SITUATIONS = {
    "Arrival or return": (True, "none"),
    "Short leave": (False, "short"),
    "Long leave": (False, "long"),
    "Departure": (False, "none"),
}
_LUX = np.geomspace(1, 5000, 160)
_LUX_BANDS = (10, 50, 150, 350, 600, 1200)


def curves(
    training: StoredTraining,
    model: Network | LampModel | None,
    events: pd.DataFrame,
    tested: pd.DataFrame,
) -> Picture:
    """`tested` has the lowest and highest participant's frequency in each tested context."""
    factors, synthetic = training.factors, training.synthetic
    shown = [{}, *_conditions_that_matter(synthetic)] if synthetic else [{}]
    figure, grid = panels(len(shown), 4, 1.4 + 2.3 * len(shown), sharex=True, sharey=True)
    for row, condition in zip(grid, shown, strict=True):
        for axes, (title, (occupied, leave)) in zip(row, _SITUATIONS.items(), strict=True):
            context = {"occupied": occupied, "leave": leave, **condition}
            if factors.sees_lamp:  # Where the lamp can be switched.
                context[LIGHT_BEFORE.column] = not occupied
                title += ", lamp off" if occupied else ", lamp on"
            asked = pd.DataFrame({**context, "work_area_lux": _LUX})
            existing = existing_chances(Contexts.from_frame(asked, factors), training.settings)
            axes.plot(_LUX, existing, ":", color=DARK, label="Existing BPM")
            if synthetic:
                axes.plot(
                    _LUX, synthetic.chance(asked), "--", color=LIGHT, lw=2.5, label="Experiment"
                )
                spread = _in_context(tested, context)
                axes.vlines(
                    spread["work_area_lux"], spread["min"], spread["max"], LIGHT, lw=5, alpha=0.5
                )
            if model and _knows(model.factors, condition):
                axes.plot(_LUX, model.predict(asked), color=ACCENT, label="Augmented BPM")
            seen = _in_context(events, context)
            lux = np.clip(seen["work_area_lux"].to_numpy(float), _LUX[0], _LUX[-1])
            _frequencies(axes, lux, np.digitize(lux, _LUX_BANDS), seen, "The office")
            axes.set(xscale="log", ylim=(-0.06, 1.06))
            levels = (
                fill(f"{name}: {level}", 26, max_lines=2) for name, level in condition.items()
            )
            # Between two dollar signs, a user's level would be read as a formula.
            axes.set_title("\n".join([title, *levels]), parse_math=False)
            axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
            axes.minorticks_off()
        row[0].set_ylabel("Chance of light on (0 to 1)")
    for axes in grid[-1]:
        axes.set_xlabel("Daylight on the desk (lux)")
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return picture(figure)


def errors_by_ratio(
    card: Mapping[str, Any],
    others: Sequence[tuple[str, Mapping[str, Any]]],
    augmented_alpha: float | None,
) -> Picture:
    figure, ((left, right),) = panels(1, 2, 3.6, sharey=True, width_ratios=(3, 2))
    ratios = pd.DataFrame(card["updated"])
    left.fill_between(
        ratios["alpha"], ratios["brier_low"], ratios["brier_high"], color=ACCENT, alpha=0.15, lw=0
    )
    left.plot(ratios["alpha"], ratios["brier"], "o-", color=ACCENT, ms=4, label="Updated BPMs")
    for holder in ratios[ratios["alpha"] == augmented_alpha].to_dict("records"):
        left.plot(holder["alpha"], holder["brier"], "*", color=DARK, ms=15, label="Augmented BPM")
    left.set(
        xlabel="Mixture ratio α (0 is the existing BPM, 1 the experiment)",
        ylabel="Brier score (0 to 1, lower is better)",
    )
    left.legend(frameon=False)
    for at, (label, errors) in enumerate(others):
        colour = DARK if label in BASELINES.values() else ACCENT
        right.vlines(at, errors["brier_low"], errors["brier_high"], colour)
        right.plot(at, errors["brier"], "s", color=colour)
    right.set_xticks(range(len(others)), [label for label, _ in others], rotation=22, ha="right")
    right.set(xlim=(-0.5, len(others) - 0.5), ylim=(0, None))
    for axes in (left, right):
        axes.grid(axis="y", alpha=0.3)
    return picture(figure)


def calibration(predicted: Floats, events: pd.DataFrame) -> Picture:
    figure, ((axes,),) = panels(1, 1, 3.4)
    figure.set_figwidth(5)
    axes.plot([0, 1], [0, 1], ":", color=LIGHT)
    _frequencies(axes, predicted, calibration_band(predicted), events, None)
    axes.set(
        xlabel="Predicted chance of light on (0 to 1)", ylabel="Share with the light on (0 to 1)"
    )
    return picture(figure)


def ranking(ranked: list[dict[str, Any]], factors: Factors) -> Picture:
    titles = {factor.name: factor.title for factor in factors}
    figure, ((axes,),) = panels(1, 1, 2.2 + 0.35 * len(factors.own))
    figure.set_figwidth(6)
    labels = [fill(titles[each["factor"]], 30) for each in ranked]
    bars = axes.barh(
        range(len(ranked)), [each["r2"] for each in ranked], color=ACCENT, tick_label=labels
    )
    for bar, each in zip(bars, ranked, strict=True):
        low, high, middle = (
            each.get("r2_low", each["r2"]),
            each.get("r2_high", each["r2"]),
            bar.get_center()[1],
        )
        axes.hlines(middle, low, high, DARK)
        label = f"{each['r2']:.2f}" if each.get("beyond_noise", True) else "no more than noise"
        axes.text(high + 0.01, middle, label, va="center")
    axes.set(xlim=(0, 1.08), xlabel="Share of the experiment's variation explained (R², 0 to 1)")
    axes.invert_yaxis()
    return picture(figure)


def _conditions_that_matter(synthetic: SyntheticIve) -> list[dict[str, Any]]:
    """Each level of each condition that the experiment's chances depend on."""
    return [
        {condition.column: level}
        for axis, condition in enumerate(synthetic.factors.conditions, start=1)
        if condition != LIGHT_BEFORE and np.ptp(synthetic.table.chances, axis=axis).max() > 1e-6
        for level in condition.levels
    ]


def _knows(factors: Factors, condition: Mapping[str, Any]) -> bool:
    """A holder from an earlier experiment may have the same factor with other levels."""
    return all(
        condition[each.column] in each.levels for each in factors.own if each.column in condition
    )


def _in_context(rows: pd.DataFrame, context: Mapping[str, Any]) -> pd.DataFrame:
    for column, value in context.items():
        rows = rows[rows[column] == value] if column in rows else rows[:0]
    return rows


def _frequencies(axes: Any, x: Floats, band: Any, events: pd.DataFrame, label: str | None) -> None:
    """The share of each band's events that left the light on, with Wilson's 95% interval."""
    by_band = pd.DataFrame({"x": x, "on": events["light_on"].to_numpy(float)}).groupby(band)
    at, share, count = by_band["x"].mean(), by_band["on"].mean(), by_band.size()
    centre = (share + 1.92 / count) / (1 + 3.84 / count)
    reach = 1.96 * np.sqrt(share * (1 - share) / count + 0.96 / count**2) / (1 + 3.84 / count)
    axes.vlines(at, centre - reach, centre + reach, DARK, lw=0.7)
    axes.plot(at, share, "o", color=DARK, mfc="white", ms=6, label=label)
