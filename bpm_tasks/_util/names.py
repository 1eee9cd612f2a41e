"""Matching the names that users type, and help with one that was not found."""

import difflib
import re
from collections.abc import Sequence

_NAMES_SHOWN = 12


def name_key(name: str) -> str:
    """The same for names that differ only in letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def suggest(wanted: str, names: Sequence[str]) -> str:
    if close := difflib.get_close_matches(wanted, names, n=1):
        return f"Did you mean {close[0]!r}?"
    more = ", and more" if len(names) > _NAMES_SHOWN else ""
    return f"There are: {', '.join(filter(None, names[:_NAMES_SHOWN]))}{more}."
