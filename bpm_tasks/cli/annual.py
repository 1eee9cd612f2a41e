"""The command that simulates a design's year of lighting."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bpm_tasks.cli.models import AlphaOption
from bpm_tasks.cli.options import LabOption, OfficeArgument, working_in
from bpm_tasks.cli.terminal import say, show, show_table
from bpm_tasks.models.keys import model_label
from bpm_tasks.models.registry.descriptions import of_replay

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
    replay = result["replay"]
    if replay and replay["misses"]:
        show(of_replay(replay))
    if reason := result["presence"].get("reason"):
        say(reason)
    if hours := result["daylight"].get("hours_from_radiation"):
        say(f"{hours:,} hours have no usable illuminance, which is estimated from their radiation.")
    model = result["model"]
    if not model["sees_lamp"]:
        say("This version is not told the lamp's previous state, which often spoils its lit hours.")
    kind = "augmented" if model["chosen_by"] == "office" else "updated"
    labels = {
        "augmented": f"{kind} BPM, {model_label(model['alpha'], model['calibrated'])}",
        "existing": "existing BPM",
        "follows_presence": "lights follow presence",
    }
    show(f"Simulated years: {result['years']}. Presence: {result['presence']['description']}.")
    if minutes := result["control"]["off_after_min"]:
        show(f"A timer switches the lamp off {minutes:g} minutes after each exit.")
    show(f"Mean a year, and its {result['interval']:.0%} band:")
    cell = "{mean:,.0f} ({low:,.0f} to {high:,.0f})".format_map
    show_table(
        [
            ["", "lit hours", "switchings on", "kWh"],
            *([label, *map(cell, result[name].values())] for name, label in labels.items()),
            ["schedule.csv", *(f"{value:,.0f}" for value in result["schedule"].values())],
        ]
    )
    evidence = {"office": "the office's days", "experiment": "the experiment's answers"}
    show(f"The {kind} BPM's band includes what {evidence[result['band_from']]} leave open.")
    share = result["outside_observed_daylight"]
    show(f"{share:.0%} of the year's decisions lie outside the daylight that was ever observed.")
    if not replay:
        show("There was no replay: the model has not been checked against a measured lamp.")
    elif not replay["misses"]:
        show(of_replay(replay))
