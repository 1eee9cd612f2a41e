"""Simulated offices as a building system or Home Assistant would export them."""

import numpy as np
import pandas as pd

from bpm_tasks._util.times import MINUTE_MS

LAMP_LUX = 400
LONG = (
    '[tables.bms]\nfiles = "bms/*"\ntime = "last_changed"\nsensor = "entity_id"\nvalue = "state"\n'
)
QUANTITIES = {"lux": "illuminance", "motion": "occupancy", "lamp": "light_state"}


def office_of(name, *sensors, table="bms"):
    """Its table in `lab.toml`. A sensor's name has `lux`, `motion` or `lamp` in it."""
    lines = [
        f'{{ table = "{table}", sensor = "{sensor}", quantity = "{quantity}", place = "desk" }}'
        for sensor in sensors
        for word, quantity in QUANTITIES.items()
        if word in sensor
    ]
    return f"[offices.{name}]\nloggers = [{', '.join(lines)}]\n"


def samples(office):
    """A row a minute. `office` is simulated at that interval."""
    times = pd.to_datetime(office.times_ms, unit="ms", utc=True)
    return pd.DataFrame(
        {
            "lux": (office.daylight_lux + LAMP_LUX * office.lamp_on).round(),
            "motion": np.where(office.presence, "on", "off"),
            "lamp": np.where(office.lamp_on, "on", "off"),
            "temperature": (21 + np.sin(office.times_ms / (90 * MINUTE_MS))).round(1),
        },
        times.rename("last_changed"),
    )


def history(samples, on_change=True):
    """One sensor after another, each beginning with its state when the window does."""
    columns = (
        column[column != column.shift()] if on_change else column for _, column in samples.items()
    )
    parts = {column.name: column.dropna().rename("state") for column in columns}
    return pd.concat(parts, names=["entity_id"]).to_csv(date_format="%Y-%m-%dT%H:%M:%S.000Z")


def events(lab, office):
    columns = "occurred_at, kind, leave, light_on, light_before, work_area_lux"
    return lab.rows(f"SELECT {columns} FROM events WHERE office = :o ORDER BY 1", o=office)
