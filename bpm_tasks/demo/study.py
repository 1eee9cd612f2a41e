"""The demo's study: two offices under a simulated sky, with three ways to light them."""

from pathlib import Path

import numpy as np

from bpm_tasks._util.times import DAY_MS
from bpm_tasks.demo.lab import DEMO_OFFICE
from bpm_tasks.demo.sky import simulate_sky

_NEW_YEAR_MS = 1_483_250_400_000  # Of 2017, in the simulated office's standard time.
_STUDY = f"""\
# A study with the demo's occupant. The daylight is simulated.
office = "{DEMO_OFFICE}"
daylight = "daylight.csv"
watts = 120

[zones.south]
sensors = "south"
[zones.north]
sensors = "north"

[options.manual]
[options.vacancy-sensor]
control = "vacancy"
[options.dimmed]
dim_to_lux = 500
"""


def write_demo_study(lab: Path) -> Path:
    file = lab / "study/study.toml"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        sky = simulate_sky(_NEW_YEAR_MS, _NEW_YEAR_MS + 365 * DAY_MS, np.random.default_rng(0))
        lux = np.outer(sky.desk_lux[:-1].reshape(-1, 60).mean(axis=1), [1, 0.5])
        np.savetxt(
            file.with_name("daylight.csv"), lux, "%.0f", ",", header="south,north", comments=""
        )
        file.write_text(_STUDY)
    return file
