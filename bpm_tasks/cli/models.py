"""Commands on an office's models."""

from pathlib import Path
from typing import Annotated

import typer

from bpm_tasks.cli.options import LabOption, OfficeArgument, working_in
from bpm_tasks.cli.terminal import show_csv
from bpm_tasks.errors import UserError

app = typer.Typer()

AlphaOption = Annotated[
    float | None, typer.Option(help="Use the updated BPM of this ratio, not the augmented BPM.")
]


@app.command()
def predict(
    office: OfficeArgument,
    contexts: Annotated[Path, typer.Argument(metavar="CONTEXTS.csv")],
    alpha: AlphaOption = None,
    lab: LabOption = None,
) -> None:
    """Print the contexts as CSV, with the chance that the light is on."""
    from bpm_tasks import lookup

    with working_in(lab) as opened:
        model = lookup.chosen_model(opened, office, alpha)
        try:
            table = lookup.read_contexts(contexts.read_bytes())
            table["p_light_on"] = lookup.predict(opened, model, table)
        except UserError as error:
            raise UserError(f"{contexts}: {error}") from None
    show_csv([list(table), *table.to_numpy().tolist()])
