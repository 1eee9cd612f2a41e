"""Figures of the office's days. They show when a person was in, so they stay in the lab."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.colors import LogNorm, Normalize

from bpm_tasks._util.times import HOUR_MS, to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.reporting.report.canvas import ACCENT, DARK, LIGHT, Picture, panels, picture
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import office_channels
from bpm_tasks.sensors.inference.office import InferredLamp
from bpm_tasks.sensors.inference.weeks import stored_stretches

_MARKERS = {"arrival": "^", "return": "o", "leave": "s", "departure": "v"}


@dataclass(frozen=True)
class DayInDetail:
    day: date
    picture: Picture
    events: list[Any]


def days_by_hours(transaction: Transaction, office: str) -> Picture | None:
    rows = transaction.rows("report.hours", office=office)
    if not rows:
        return None
    hours = pd.DataFrame(rows)
    first, last = hours["day"].min(), hours["day"].max()
    column = (pd.to_datetime(hours["day"]) - pd.Timestamp(first)).dt.days
    extent = dates.date2num(first), dates.date2num(last) + 1, 0, 24
    figure, grid = panels(3, 1, 6.2, sharex=True)
    maps = {
        "presence": ("Presence", "Share of the hour", Normalize(0, 1)),
        "lamp": ("Light on", "Share of the hour", Normalize(0, 1)),
        "desk_lux": ("Illuminance on the desk, lamp included", "lux", LogNorm(1, 3000, clip=True)),
    }
    for (axes,), (name, (title, unit, scale)) in zip(grid, maps.items(), strict=True):
        cells = np.full((24, (last - first).days + 1), np.nan)
        cells[hours["hour"], column] = np.maximum(hours[name].to_numpy(float), 1e-6)
        axes.patch.set(hatch="////", edgecolor="#c9857e")  # Shows through where there are no data.
        image = axes.imshow(
            cells,
            "Greys",
            scale,
            aspect="auto",
            origin="lower",
            extent=extent,
            interpolation="nearest",
        )
        figure.colorbar(image, label=unit, pad=0.01, format="%g")
        axes.set(title=title, ylabel="Time of day (h)", yticks=range(0, 25, 6))
    locator = dates.AutoDateLocator()
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    axes.set_xlabel("Date")
    return picture(figure)


def one_day(transaction: Transaction, office: str, zone: ZoneInfo) -> DayInDetail | None:
    events = transaction.rows("report.busy_day", office=office)
    if not events:
        return None
    day = events[0].occurred_at.astimezone(zone).date()
    since_ms, until_ms = (to_ms(datetime.combine(day + timedelta(n), time(), zone)) for n in (0, 1))
    # On a day when the clocks change, the hours after the change read true.
    midnight_ms = until_ms - 24 * HOUR_MS

    def hour(ms: Any) -> Any:
        return (ms - midnight_ms) / HOUR_MS

    figure, ((top,), (bottom,)) = panels(2, 1, 4.8, sharex=True, height_ratios=(3, 1.3))
    labels: list[str] = []

    def add_row(label: str, line: states.Timeline, colour: str) -> None:
        shown = (line.states == states.ON) & (line.ends_ms > since_ms) & (line.starts_ms < until_ms)
        spans = zip(hour(line.starts_ms[shown]), line.durations_ms[shown] / HOUR_MS, strict=True)
        bottom.broken_barh(list(spans), (len(labels) - 0.35, 0.7), color=colour, lw=0)
        labels.append(label)

    for channel in office_channels(transaction, office):
        if not channel.since_ms < until_ms or not since_ms < channel.until_ms:
            continue
        if channel.quantity != "illuminance":
            name, colour = ("Motion", DARK) if channel.is_motion else ("Light on", LIGHT)
            add_row(f"{name}, {channel.place}", channel.timeline(transaction), colour)
        elif channel.place == "desk":
            times_ms, lux = channel.readings(transaction, since_ms, until_ms)
            top.plot(hour(times_ms), lux, color=LIGHT, lw=1, label="Desk sensor")
    if any(event.light_inferred for event in events):
        inferred = InferredLamp.of(stored_stretches(transaction, office))
        add_row("Light on, inferred", inferred.timeline, LIGHT)
    for kind, marker in _MARKERS.items():
        top.plot([], [], marker, color=ACCENT, mfc="white", label=kind.capitalize())
    for event in events:
        at = hour(to_ms(event.occurred_at))
        fill = ACCENT if event.light_on else "white"
        top.plot(
            at,
            event.work_area_lux or 0,
            _MARKERS[event.kind],
            color=ACCENT,
            mfc=fill,
            ms=8,
            clip_on=False,
        )
        for axes in (top, bottom):
            axes.axvline(at, color=ACCENT, lw=0.5, alpha=0.5)
    top.set(ylabel="Illuminance (lux)", ylim=(0, None))
    figure.legend(loc="outside upper center", ncols=6, frameon=False)
    moments = [hour(to_ms(event.occurred_at)) for event in events]
    bottom.set_yticks(range(len(labels)), labels)
    bottom.set(xlabel="Time of day (h)", xlim=(max(min(moments) - 2, 0), min(max(moments) + 2, 24)))
    return DayInDetail(day, picture(figure), events)
