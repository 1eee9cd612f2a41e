"""From files to events, against an office whose truth is known and against a real one."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from bpm_tasks.demo.habits import (
    always_switches_on,
    follows_experiment,
    follows_hunt,
    prefers_daylight,
)
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.exports import read_export
from bpm_tasks.sensors.events.daylight import outdoor_level, outdoor_lux, work_area_lux
from bpm_tasks.sensors.events.decisions import decisions
from bpm_tasks.sensors.events.states import StateChannel, any_on, timeline
from tests.shared import SHARED, needs_shared


def merged(downloads):
    times_ms, rows = np.unique(np.concatenate([d.times_ms for d in downloads]), return_index=True)
    values = np.concatenate([d.values for d in downloads])[rows]
    return StateChannel(times_ms, values, np.array([d.span_ms for d in downloads]))


def extract(paths, place_by_serial, date_order=None):
    downloads = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for channel in read_export(path, date_order=date_order).channels:
            downloads[channel.quantity][place_by_serial[channel.serial]].append(channel)
    occupancy, light = (
        any_on([timeline(merged(each)) for each in downloads[quantity].values()])
        for quantity in ("occupancy", "light_state")
    )
    found = decisions(occupancy, light)
    lux = {place: merged(each) for place, each in downloads["illuminance"].items()}
    events = pd.DataFrame(vars(found)).assign(
        occurred_at=pd.to_datetime(found.times_ms, unit="ms", utc=True),
        work_area_lux=work_area_lux(
            found.times_ms, light, lux["desk"].times_ms, lux["desk"].values
        ),
    )
    if window := lux.get("window"):
        events["outdoor"] = outdoor_level(
            outdoor_lux(found.times_ms, window.times_ms, window.values)
        )
    return events


@pytest.mark.parametrize(
    ("seed", "habits", "days", "interval_s", "download_every_h", "overlap_s"),
    [
        (0, follows_experiment, 35, 5, 48, 600),
        (1, follows_hunt, 14, 5, 24, 600),
        (2, always_switches_on, 14, 5, 100, 0),
        (3, prefers_daylight, 60, 60, 168, 7200),
    ],
)
def test_extracted_events_equal_the_true_ones(
    tmp_path, seed, habits, days, interval_s, download_every_h, overlap_s
):
    office = simulate_office(seed=seed, habits=habits, days=days, interval_s=interval_s)
    paths = office.write_exports(tmp_path, download_every_h, overlap_s)

    found, true = extract(paths, dict(office.loggers), office.date_order), office.events

    assert len(true) > 4 * days
    for column in ["occurred_at", "kind", "occupied", "leave", "light_on"]:
        assert found[column].tolist() == true[column].tolist()
    # Daylight is read three to four minutes before the event, in steps of 8 lux.
    np.testing.assert_allclose(found["work_area_lux"], true["work_area_lux"], atol=50)
    assert (found["work_area_lux"] - true["work_area_lux"]).abs().median() < 12
    window_lux = np.interp(found["times_ms"], office.times_ms, office.window_lux)
    clear_of_thresholds = outdoor_level(0.75 * window_lux) == outdoor_level(1.25 * window_lux)
    assert (found["outdoor"] == true["outdoor"])[clear_of_thresholds].all()
    assert (found["outdoor"] == true["outdoor"]).mean() > 0.95


@needs_shared
def test_the_real_office_in_mons():
    paths = (SHARED / "labs" / "mons" / "inbox").iterdir()
    events = extract(paths, {"90000001": "desk", "90000002": "desk"})

    assert Counter(events["kind"]) == {"arrival": 11, "return": 21, "leave": 21, "departure": 11}
    assert Counter(events["leave"]) == {"none": 43, "short": 19, "long": 2}
    assert events[["light_on", "work_area_lux"]].notna().all(axis=None)
    assert events["work_area_lux"].median() == pytest.approx(46, abs=15)
