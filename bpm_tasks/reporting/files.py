"""The files and loggers of a lab that need attention, in words."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bpm_tasks._util.names import suggest

if TYPE_CHECKING:
    from bpm_tasks.lab.warehouse.database import Warehouse


def table_problems(warehouse: "Warehouse") -> Iterator[dict[str, str]]:
    """Why some listed sensors of the `[tables]` give no readings."""
    missing = warehouse.rows("tables.missing_sensors")
    for table in dict.fromkeys(table for table, _, found in missing if not found):
        problem = "has no loaded file yet. Check that its `files` fits their names."
        yield {"table": table, "problem": f"Table {table} {problem}"}
    for table, sensor, found in missing:
        if found:
            problem = f"has no sensor {sensor!r}. {suggest(sensor, found)}"
            yield {"table": table, "problem": f"Table {table} {problem}"}
    for table, problem, file in warehouse.rows("tables.left_out"):
        yield {"table": table, "problem": f"In {file}, {problem}"}


def describe_files(status: Mapping[str, Any]) -> Iterator[str]:
    yield from map(describe_lost, status["lost_files"])
    yield from (table["problem"] for table in status["table_problems"])
    for conflict in status["conflicts"]:
        yield (
            f"Conflict: {conflict['readings']:,} {conflict['quantity']} readings in "
            f"{conflict['file']} lost to different ones at the same times. If the winning file is "
            "the wrong one, `bpm withdraw` it."
        )
    for logger in status["unlisted_loggers"]:
        yield (
            f"Logger {logger['logger']} is in no office. Its readings wait until lab.toml lists it."
        )


def describe_lost(lost: Mapping[str, Any]) -> str:
    readings = "stay as they were loaded" if lost["has_readings"] else "are lost"
    return (
        f"The archive's copy of {lost['file']} ({lost['sha256']}.zst) is {lost['problem']}. Its "
        f"readings {readings}. Ingestion mends that if a source has the file."
    )
