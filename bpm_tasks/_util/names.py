"""Help with a name that was not found."""

import difflib
from collections.abc import Sequence

_NAMES_SHOWN = 12


def suggest(wanted: str, names: Sequence[str]) -> str:
    if close := difflib.get_close_matches(wanted, names, n=1):
        return f"Did you mean {close[0]!r}?"
    more = ", and more" if len(names) > _NAMES_SHOWN else ""
    return f"There are: {', '.join(filter(None, names[:_NAMES_SHOWN]))}{more}."
