"""What the data checks found, in words."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_WORDS = {
    "gap": "has a gap",
    "stuck": "looks stuck",
    "saturated": "is saturated",
    "disagreement": "disagree",
    "follows_sun": "follows the sun, not the lamp,",
}
_STRETCHES_SHOWN = 3


def describe_findings(findings: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """One sentence for each check and channel. `findings` are sorted by those, then by time."""
    for (finding, logger, quantity), group in itertools.groupby(
        findings, lambda row: (row["finding"], row["logger"], row["quantity"])
    ):
        rows = list(group)
        if finding == "quiet":
            since = rows[0]["since"]
            yield (
                f"Logger {logger} has been quiet since {since:%Y-%m-%d %H:%M}. If it is "
                "retired, give it an `until`."
                if since
                else f"Logger {logger} has no readings yet."
            )
            continue
        stretches = ", ".join(
            f"from {row['since']:%Y-%m-%d %H:%M} to {row['until']:%Y-%m-%d %H:%M}"
            for row in rows[-_STRETCHES_SHOWN:]
        )
        earlier = len(rows) - _STRETCHES_SHOWN
        yield (
            f"Logger {logger} ({quantity.replace('_', ' ')}) {_WORDS[finding]} {stretches}"
            + (f", and {earlier} times before." if earlier > 0 else ".")
            + (" Events of that time are not scored." if rows[0]["holds_back"] else "")
        )


def describe_unscored(office: Mapping[str, Any]) -> Iterator[str]:
    """Why some of an office's events are not scored, beyond the failed checks."""
    if count := office["without_light_state"]:
        yield f"{count} events have no light state: no Light channel at door or desk covers them."
    if count := office["without_daylight"]:
        yield (
            f"{count} events have no daylight: no illuminance logger at the desk covers them, or "
            "no switch nearby shows the lamp's share."
        )
