"""The files and loggers of a lab that need attention, in words."""

from collections.abc import Iterator, Mapping
from typing import Any


def describe_files(status: Mapping[str, Any]) -> Iterator[str]:
    yield from map(describe_lost, status["lost_files"])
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
