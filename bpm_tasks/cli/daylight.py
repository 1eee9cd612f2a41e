"""`bpm daylight`: what a daylight or weather file holds, with no lab."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bpm_tasks.cli.options import JsonOption
from bpm_tasks.cli.terminal import say, show, show_json, show_table

_LISTED_SENSORS = 12

app = typer.Typer()


@app.command()
def daylight(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    sensor: Annotated[
        list[str] | None,
        typer.Option(metavar="S", help="A number from 1, or a heading. Repeat it for the dimmest."),
    ] = None,
    daylight_factor: Annotated[
        str | None, typer.Option(metavar="N%", help="For an EPW file, with its sign: 2%.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a daylight or weather file holds. Needs no lab."""
    from bpm_tasks.design.daylight.survey import survey_daylight

    survey = survey_daylight(file, daylight_factor, sensor or [])
    for note in survey["notes"]:
        say(f"Note: {note}")
    if hours := survey["hours_from_radiation"]:
        say(f"Note: Estimated the illuminance of {hours:,} hours from their radiation.")
    if as_json:
        show_json(survey)
    else:
        _show_survey(file, survey, is_picked=bool(sensor))


def _show_survey(file: Path, survey: dict[str, Any], is_picked: bool) -> None:
    count, shown = survey["sensors"], survey["by_sensor"]
    show(f"{file.name}: {survey['kind']}.")
    show(f"{survey['hours']:,} hours, {count:,} sensor{'s' if count > 1 else ''}.")
    if count > 1 or shown[0]["heading"]:
        rows = [[each["number"], each["heading"], f"{each['mean_lux']:,.1f}"] for each in shown]
        show_table([["sensor", "heading", "mean lux"], *rows[:_LISTED_SENSORS]])
        if more := rows[_LISTED_SENSORS:]:
            show(f"  and {len(more):,} more, which --json lists")
    if len(shown) > 1:
        show("The dimmest in each hour:" if is_picked else "All averaged (--sensor picks one):")
    show(f"Mean: {survey['mean_lux']:,.1f} lux, nights included.")
    show(
        f"Brightest: {survey['brightest_lux']:,.0f} lux, in the hour from "
        f"{survey['brightest_start']} (hour {survey['brightest_hour']}, counting from 0)."
    )
