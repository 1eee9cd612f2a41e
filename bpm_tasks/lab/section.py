"""What the sections of `lab.toml` share: how values may be typed, and how mistakes are told."""

import difflib
from datetime import date, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
)

from bpm_tasks.method.settings import MethodSettings


def known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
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


def explain(error: ValidationError) -> str:
    """Each mistake by the name of its key."""
    return "; ".join(dict.fromkeys(_explain_one(mistake) for mistake in error.errors()))


def _explain_one(mistake: Any) -> str:
    where = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}"
        for part in mistake["loc"]
        if part not in ("[key]", "constrained-float", "literal[False]")
    ).lstrip(".")
    if mistake["type"] == "extra_forbidden":
        sections: list[type[BaseModel]] = [*Section.__subclasses__(), MethodSettings]
        keys = [f.alias or name for one in sections for name, f in one.model_fields.items()]
        close = difflib.get_close_matches(str(mistake["loc"][-1]), keys, n=1)
        if close == [mistake["loc"][-1]]:
            return f"`{where}` belongs under another heading"
        return f"unknown key `{where}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if mistake["type"] == "missing":
        return f"`{where}` is missing"
    if mistake["loc"][-1:] == ("[key]",):
        return f"`{where}`: a name has only letters, digits, dots, dashes and underscores"
    message = str(mistake["msg"]).removeprefix("Value error, ")
    return f"`{where}`: {message}" if where else message
