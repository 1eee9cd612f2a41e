"""`bpm read`: what a file holds, with no lab."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.times import DateOrder
from bpm_tasks.cli.options import JsonOption
from bpm_tasks.cli.terminal import say, show, show_json, show_table

if TYPE_CHECKING:
    from bpm_tasks.exports import ExportError

app = typer.Typer()


@app.command()
def read(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    timezone: Annotated[str | None, typer.Option(help="For a file that states none.")] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="For a file whose dates fit more than one.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a HOBO export or a table of sensors holds. Needs no lab."""
    from bpm_tasks.exports import ExportError, read_export

    export = refusal = table = None
    try:
        export = read_export(file, timezone=timezone, date_order=date_order)
    except ExportError as error:
        refusal = error
    try:
        if (not export or export.dialect == "plain") and file.is_file():
            table = _table(file, refusal, timezone, date_order)
    except (ExportError, OSError) as error:
        refusal = error if isinstance(error, ExportError) else refusal
    if not export and not table:
        raise UserError(f"{file}: {refusal}")
    for note in export.notes if export else ():
        say(f"Note: {note}")
    channels = export.summary() if export else []
    channels = [each for each in channels if each["count"] or not table]
    if as_json:
        show_json({"channels": channels} | ({"table": table} if table else {}))
        return
    if channels:
        _show_records(channels)
    if table:
        _show_table(table, is_export_too=bool(channels))


def _table(
    file: Path, refusal: ExportError | None, timezone: str | None, date_order: DateOrder | None
) -> dict[str, Any] | None:
    from bpm_tasks.exports.zone_names import load_zone
    from bpm_tasks.sensors.tables.suggestion import lines_to_paste, quantity_of
    from bpm_tasks.sensors.tables.survey import is_other_table, survey

    if timezone:
        load_zone(timezone)
    with file.open("rb") as content:
        if (
            not is_other_table(content, refusal)
            or not (found := survey(content, date_order)).sensors
        ):
            return None
    sensors = [
        {
            "sensor": each.name,
            **({"column": each.column} if found.sensor else {}),
            "count": each.readings,
            "unknown": each.unknown,
            "sum": round(each.sum, 4),
            "quantity": quantity_of(each, file.stem),
        }
        for each in found.sensors
    ]
    return {
        "layout": "long" if found.sensor else "wide",
        "rows": found.rows,
        "first": found.first + " UTC" * found.states_zone,
        "last": found.last + " UTC" * found.states_zone,
        "sensors": sensors,
        "unused_columns": found.unused,
        "lab_toml": "\n".join(lines_to_paste(found, file, timezone)),
    }


def _show_table(table: dict[str, Any], is_export_too: bool) -> None:
    if is_export_too:
        show("\nAs a logger's export, only those channels are read. As a table, any column can be.")
    show("A {layout} table of {rows:,} rows, from {first} to {last}:".format(**table))
    _show_records(table["sensors"])
    if table["unused_columns"]:
        show(f"Columns that are not read: {', '.join(table['unused_columns'])}")
    show(
        f"\nPut the file in one of the lab's sources, and this in lab.toml:\n\n{table['lab_toml']}"
    )


def _show_records(records: list[dict[str, Any]]) -> None:
    show_table([list(records[0]), *(list(record.values()) for record in records)])
