"""A study's report, as one file that needs no network."""

from functools import partial

import numpy as np
from matplotlib import dates

from bpm_tasks.design import years
from bpm_tasks.design.study import TOTAL, Outcome
from bpm_tasks.design.year import DAY_H
from bpm_tasks.design.zone import Zone
from bpm_tasks.reporting import study_words
from bpm_tasks.reporting.html import render
from bpm_tasks.reporting.report.canvas import ACCENT, DARK, LIGHT, Picture, panels, picture

_MOST_HEAT_MAPS = 8


def study_report(outcome: Outcome, name: str, seed: int) -> str:
    study = outcome.study
    return render(
        "study.html",
        name=name,
        seed=seed,
        outcome=outcome,
        study=study,
        total=TOTAL,
        years=years,
        mean_kwh={
            each: outcome.figures(each)[..., years.KWH].mean(axis=0) for each in study.options
        },
        answer=list(study_words.describe_answer(outcome)),
        warnings=list(study_words.describe_warnings(outcome)),
        basis=list(study_words.describe_basis(outcome)),
        describe_control=partial(_describe_control, outcome),
        totals=_totals(outcome),
        heat_maps=_heat_maps(outcome),
    )


def _describe_control(outcome: Outcome, zone: Zone) -> str:
    has_timer = any(source.timer_min for source in outcome.simulation.sources)
    sensor = f"{zone.control} sensor, {zone.off_after_min:g} min"
    control = {None: "as logged" if has_timer else "manual", "manual": "manual"}.get(
        zone.control, sensor
    )
    dimming = (
        zone.dim_to_lux and f"dims to {zone.dim_to_lux:g} lux, at least {zone.least_power:.0%}"
    )
    factors = (f"{name} {level}" for name, level in zone.factors.items())
    return "; ".join(filter(None, [control, dimming or "", *factors]))


def _totals(outcome: Outcome) -> Picture:
    options = list(outcome.study.options)
    figure, ((used, saved),) = panels(1, 2, 1.2 + 0.4 * len(options), sharey=True)
    savings = [outcome.saving(each, outcome.study.base) for each in options]
    for axes, bands, title in (
        (used, [outcome.band(each) for each in options], "Lighting energy"),
        (saved, savings, f"Saving against {outcome.study.base}"),
    ):
        means, lows, highs = np.array(bands).T
        axes.axvline(0, color=LIGHT, linewidth=0.8)
        axes.hlines(range(len(options)), lows, highs, DARK)
        axes.plot(means, range(len(options)), "o", color=ACCENT)
        axes.set(title=title, xlabel="kWh a year", ylim=(len(options) - 0.5, -0.5))
    used.set_yticks(range(len(options)), options)
    return picture(figure)


def _heat_maps(outcome: Outcome) -> Picture:
    """Of the first options, on one scale."""
    year = outcome.simulation.year
    watts = {
        option: np.sum(
            [outcome.power_shares(option, name) * zone.watts for name, zone in zones.items()],
            axis=0,
        )
        for option, zones in list(outcome.study.options.items())[:_MOST_HEAT_MAPS]
    }
    figure, grid = panels(len(watts), 1, 0.6 + 1.6 * len(watts), sharex=True)
    first = dates.date2num(year.hour_starts[0])
    for (axes,), (option, hourly) in zip(grid, watts.items(), strict=True):
        image = axes.imshow(
            hourly.reshape(-1, DAY_H).T,
            "Greys",
            vmin=0,
            vmax=max(max(each.max() for each in watts.values()), 1),
            aspect="auto",
            origin="lower",
            extent=(first, first + year.hours / DAY_H, 0, DAY_H),
            interpolation="nearest",
        )
        axes.set(title=option, ylabel="Hour", yticks=range(0, 25, 6))
    axes.xaxis.set(major_locator=dates.MonthLocator(), major_formatter=dates.DateFormatter("%b"))
    figure.colorbar(image, ax=grid, label="W", pad=0.01)
    return picture(figure)
