"""Commands on an office's models."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks.cli.options import LabOption, OfficeArgument, named_values, working_on
from bpm_tasks.cli.terminal import say, show_csv

app = typer.Typer()

AlphaOption = Annotated[
    float | None, typer.Option(help="Use the updated BPM of this ratio, not the augmented BPM.")
]


@app.command()
def predict(
    office: OfficeArgument,
    contexts: Annotated[Path | None, typer.Argument(metavar="[CONTEXTS.csv]")] = None,
    lux: Annotated[
        str | None,
        typer.Option("--lux", "--work-area-lux", help="Daylight on the desk, in place of a file."),
    ] = None,
    occupied: Annotated[
        bool | None, typer.Option("--occupied/--vacant", help="Occupied, unless it is a leave.")
    ] = None,
    leave: Annotated[str | None, typer.Option(help="none, short or long.")] = None,
    outdoor: Annotated[str | None, typer.Option(help="dark, normal or bright.")] = None,
    lamp: Annotated[str | None, typer.Option(help="on or off: the lamp just before.")] = None,
    factor: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=LEVEL", help="One of the office's `factors`. Repeat it for more."
        ),
    ] = None,
    alpha: AlphaOption = None,
    lab: LabOption = None,
) -> None:
    """Print the contexts as CSV, with the chance that the light is on."""
    from bpm_tasks.method.experiment.own_factors import find_factor
    from bpm_tasks.models import lookup

    has_flags = any(
        flag is not None for flag in (lux, occupied, leave, outdoor, lamp, factor or None)
    )
    if (contexts and has_flags) or (not contexts and lux is None):
        raise UserError("Give either a file of contexts, or one context with --lux.")
    own_levels = named_values("--factor", factor)
    with working_on(office, lab) as run:
        model = run.models.predictor(lookup.chosen_model(run, alpha))
        try:
            if contexts:
                table = lookup.read_contexts(contexts.read_bytes(), model.factors)
            else:
                table = lookup.one_context(str(lux), occupied, leave or "none", outdoor or "", lamp)
            lacking = lookup.lacking_factors(run, model.factors, [*table, *own_levels])
            if lacking and own_levels:
                raise UserError(lacking)
            if lacking:
                say(lacking)
            for name, level in own_levels.items():
                table[find_factor(model.factors, name).column] = level
            table["p_light_on"] = lookup.predict(model, table)
        except UserError as error:
            message = f"{contexts}: {error}" if contexts else str(error).removeprefix("row 0: ")
            raise UserError(message) from None
    columns = (cells.tolist() for _, cells in table.items())
    show_csv(itertools.chain([list(table)], zip(*columns, strict=True)))
