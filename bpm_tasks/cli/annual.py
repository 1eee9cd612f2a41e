"""The command that simulates a design's year of lighting."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bpm_tasks.cli.models import AlphaOption
from bpm_tasks.cli.options import LabOption, OfficeArgument, working_in
from bpm_tasks.cli.terminal import say, show, show_table

app = typer.Typer()


@app.command()
def simulate(
    office: OfficeArgument,
    daylight: Annotated[
        Path, typer.Option(metavar="FILE", help="A year of hourly work-area lux, or an EPW file.")
    ],
    watts: Annotated[float, typer.Option(metavar="W", help="The power of the lamps when lit.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the three files go.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")] = 0,
    years: Annotated[int, typer.Option(min=1, max=2000, help="How many to simulate.")] = 200,
    daylight_factor: Annotated[
        str | None, typer.Option(metavar="N%", help="For an EPW file, with its sign: 2%.")
    ] = None,
    sensor: Annotated[
        str | None, typer.Option(help="Which of several columns or rows of lux: number or heading.")
    ] = None,
    presence: Annotated[
        str | None,
        typer.Option(
            metavar="measured|standard|FILE",
            help="FILE has the columns day, from, until. Default: measured, given enough days.",
        ),
    ] = None,
    calendar_year: Annotated[
        int | None,
        typer.Option(min=1970, max=2200, help="Sets weekdays and daylight saving. Default: 2017."),
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="Add a Lights object for this EnergyPlus zone.")
    ] = None,
    alpha: AlphaOption = None,
    lab: LabOption = None,
) -> None:
    """Simulate years of lighting, and write one as a schedule for EnergyPlus."""
    from bpm_tasks.design import simulate as simulation
    from bpm_tasks.design.daylight import read_daylight

    design = simulation.Design(
        read_daylight(daylight, daylight_factor, sensor), watts, presence, calendar_year, zone
    )
    with working_in(lab) as opened:
        result = simulation.simulate(
            opened, office, design, alpha=alpha, years=years, seed=seed, out=out
        )
    _show_summary(result)
    say(f"Wrote schedule.csv, lights.idf and summary.json in {out}.")


def _show_summary(result: dict[str, Any]) -> None:
    if reason := result["presence"].get("reason"):
        say(reason)
    if hours := result["daylight"].get("hours_from_radiation"):
        say(f"{hours:,} hours have no usable illuminance, which is estimated from their radiation.")
    if not result["decisions"]["experiment"]:
        say("The experiment's decisions are left out: its file is not this model's, or has none.")
    model = result["model"]
    kind = "augmented" if model["chosen_by"] == "office" else "updated"
    labels = {
        "augmented": f"{kind} BPM, α = {model['alpha']:g}",
        "existing": "existing BPM",
        "follows_presence": "lights follow presence",
    }
    show(f"Simulated years: {result['years']}. Presence: {result['presence']['description']}.")
    show(f"Mean a year, and the range of {result['interval']:.0%} of the years:")
    cell = "{mean:,.0f} ({low:,.0f} to {high:,.0f})".format_map
    show_table(
        [
            ["", "lit hours", "switchings on", "kWh"],
            *([label, *map(cell, result[name].values())] for name, label in labels.items()),
            ["schedule.csv", *(f"{value:,.0f}" for value in result["schedule"].values())],
        ]
    )
