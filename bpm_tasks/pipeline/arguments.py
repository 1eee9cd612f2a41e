"""The values that people give to a run, as they type them in Python or in Airflow's form."""

import os
import re
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.paths import is_there

FilePath = str | os.PathLike[str]
Moment = date | str  # A day or a time, which as text is in ISO form.


def moment(argument: str, given: Moment | None) -> date | None:
    if given is None or isinstance(given, date):
        return given
    try:
        is_day = len(written := str(given).strip()) <= len("YYYY-MM-DD")
        return (date if is_day else datetime).fromisoformat(written)
    except ValueError:
        raise UserError(f"`{argument}=` is {given!r}. Write a day as 2016-10-03.") from None


def day(argument: str, given: Moment | None) -> date | None:
    found = moment(argument, given)
    return found.date() if isinstance(found, datetime) else found


def existing_file(given: FilePath) -> Path:
    if not is_there(Path(given)) or Path(given).is_dir():  # A pipe will do.
        raise UserError(f"{given}: No such file.")
    return Path(given)


def names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def ratios(given: str | float | Iterable[float] | None) -> tuple[float, ...]:
    if isinstance(given, int | float):
        return (float(given),)
    if not isinstance(given, str):
        given = " ".join(map(str, () if given is None else given))
    # A comma between two digits, as in 0,85 or 0,1, could be a decimal mark or a separator.
    if re.search(r"(?<![\d.])\d+,\d+(?![\d.])", given):
        raise UserError(f"The ratios {given!r} are unclear. Write them as 0.85, 0.95")
    try:
        return tuple(map(float, re.findall(r"[^\s,;\[\]]+", given)))
    except ValueError:
        raise UserError(f"The ratios {given!r} are not numbers. Write them as 0.85, 0.95") from None
