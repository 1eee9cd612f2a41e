"""The files of a study, but for its report."""

from collections.abc import Mapping
from pathlib import Path

from bpm_tasks.design import energyplus
from bpm_tasks.design.study import Outcome

_SCHEDULES = "schedules.csv"


def study_files(outcome: Outcome) -> dict[str, str]:
    """A schedule is the mean of the years, so that EnergyPlus gives the study's own kWh."""
    year = outcome.simulation.year
    files = {"results.csv": outcome.results.to_csv(index=False, lineterminator="\n")}
    for option, zones in outcome.study.options.items():
        shares = {name: outcome.power_shares(option, name) for name in zones}
        files[f"{option}/{_SCHEDULES}"] = energyplus.schedule_csv(year, shares)
        files[f"{option}/lights.idf"] = energyplus.lights_idf(year, zones, _SCHEDULES)
    return files


def write_files(out: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(text.encode())
