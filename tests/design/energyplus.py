"""Real EnergyPlus, on the least model in which lights use energy."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

_PACKAGE = importlib.util.find_spec("pyenergyplus")
WEATHER = _PACKAGE and next(Path(_PACKAGE.origin).parent.rglob("USA_IL_Chicago-OHare*.epw"))
needs_energyplus = pytest.mark.skipif(not _PACKAGE, reason="No EnergyPlus: see docs/simulation.md")
_RUN = """
import sys
from pyenergyplus.api import EnergyPlusAPI
api = EnergyPlusAPI()
sys.exit(api.runtime.run_energyplus(api.state_manager.new_state(), sys.argv[1:]))
"""
# Its clocks change, which the schedules must ignore.
_BUILDING = """
Building, Test;
Timestep, 4;
SimulationControl, No, No, No, No, Yes;
GlobalGeometryRules, UpperLeftCorner, Counterclockwise, World;
RunPeriod, Year, 1, 1, 2017, 12, 31, 2017, Sunday;
RunPeriodControl:DaylightSavingTime, 2nd Sunday in March, 1st Sunday in November;
Material, Concrete, Rough, 0.2, 1.7, 2200, 900;
Construction, Slab, Concrete;
Output:Variable, *, Zone Lights Electricity Energy, Hourly;
OutputControl:Files, Yes;
"""
_ZONE = """
Zone, {0}, 0, 0, 0, 0, 1, 1, 3, 48;
BuildingSurface:Detailed, {0} floor, Floor, Slab, {0}, , Adiabatic, , NoSun, NoWind, , 4,
  0, 0, 0,  0, 4, 0,  4, 4, 0,  4, 0, 0;
BuildingSurface:Detailed, {0} roof, Roof, Slab, {0}, , Outdoors, , NoSun, WindExposed, , 4,
  0, 4, 3,  0, 0, 3,  4, 0, 3,  4, 4, 3;
"""


def lighting_kwh(folder, zones):
    """Each zone's in each hour, with the folder's `lights.idf`."""
    model = _BUILDING + "".join(map(_ZONE.format, zones))
    (folder / "in.idf").write_text(model + (folder / "lights.idf").read_text())
    command = [sys.executable, "-c", _RUN, "-w", WEATHER, "in.idf"]
    found = {**os.environ, "PYTHONPATH": str(Path(_PACKAGE.origin).parents[1])}
    done = subprocess.run(command, cwd=folder, env=found, capture_output=True, timeout=300)
    assert done.returncode == 0, (folder / "eplusout.err").read_text()
    joules = pd.read_csv(folder / "eplusout.csv", index_col=0)
    joules.columns = [heading.partition(":")[0] for heading in joules]
    return pd.DataFrame({zone: joules[zone.upper()] / 3.6e6 for zone in zones})
