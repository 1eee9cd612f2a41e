"""What a daylight file holds, for a user to check before a study relies on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bpm_tasks.design.daylight.reader import naming, read_sensors
from bpm_tasks.design.daylight.sensors import doubts_about
from bpm_tasks.design.year import Year


def survey_daylight(file: Path, factor: str | None, choices: Sequence[str]) -> dict[str, Any]:
    """Of the dimmest of the picked sensors in each hour. With none picked, of the mean of all."""
    with naming(file):
        sensors, origin = read_sensors(file, factor, choices)
        places = sensors.pick(choices) if choices else range(len(sensors.headings))
        each_lux = np.array([sensors.hourly_lux(place) for place in places])
        lux = sensors.dimmest(places) if choices else each_lux.mean(axis=0)
    brightest = int(lux.argmax())
    start = Year.lasting(len(lux), "UTC").hour_starts[brightest]
    return {
        "kind": sensors.kind,
        "hours": len(lux),
        "sensors": len(sensors.headings),
        "mean_lux": float(lux.mean()),
        "brightest_hour": brightest,
        "brightest_start": f"{start.day} {start:%B, %H:%M}",
        "brightest_lux": float(lux[brightest]),
        "hours_from_radiation": origin.get("hours_from_radiation", 0),
        "by_sensor": [
            {"number": place + 1, "heading": sensors.name(place), "mean_lux": float(mean)}
            for place, mean in zip(places, each_lux.mean(axis=1), strict=True)
        ],
        "notes": [*sensors.notes, *doubts_about(lux)],
    }
