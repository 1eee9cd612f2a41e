"""Sections of `lab.toml` and of a study: how values may be typed, and how mistakes are told."""

import difflib
import tomllib
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
)

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.text import decode


def known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f"{name!r} is not a time zone; use a name like America/Chicago") from None
    return name


def _typed_date(value: Any) -> Any:
    """A date in quotes means the same as one without."""
    if isinstance(value, str):
        return date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


AnyCase = BeforeValidator(_lower)
OneOrMore = BeforeValidator(_listed)
Timezone = Annotated[str, AfterValidator(known_timezone)]
Moment = Annotated[datetime | date, BeforeValidator(_typed_date)]
Names = Annotated[tuple[str, ...], OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
    )


def read_toml[Whole: Section](path: Path, form: type[Whole]) -> Whole:
    try:
        return form.model_validate(tomllib.loads(decode(path.read_bytes()) or ""))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise UserError(f"{path}: {_explain(error, form)}") from None


def _explain(error: ValidationError, form: type[Section]) -> str:
    """Each mistake by the name of its key."""
    return "; ".join(dict.fromkeys(_explain_one(mistake, form) for mistake in error.errors()))


def _keys(form: type[Section]) -> list[str]:
    """Those of all its sections."""
    schema = form.model_json_schema()
    sections = [schema, *schema.get("$defs", {}).values()]
    return [key for section in sections for key in section.get("properties", ())]


def _explain_one(mistake: Any, form: type[Section]) -> str:
    where = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}"
        for part in mistake["loc"]
        if part not in ("[key]", "constrained-float", "literal[False]")
    ).lstrip(".")
    if mistake["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(mistake["loc"][-1]), _keys(form), n=1)
        if close == [mistake["loc"][-1]]:
            return f"`{where}` belongs under another heading"
        return f"unknown key `{where}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if mistake["type"] == "missing":
        return f"`{where}` is missing"
    if mistake["loc"][-1:] == ("[key]",):
        return f"`{where}`: a name has only letters, digits, dots, dashes and underscores"
    message = str(mistake["msg"]).removeprefix("Value error, ")
    return f"`{where}`: {message}" if where else message
