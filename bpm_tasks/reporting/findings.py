"""What the data checks found, in words."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

# What is wrong, and the remedy. A finding's own `detail` goes between the two.
_WORDS = {
    "gap": ("has a gap", ""),
    "stuck": ("looks stuck", "Check the sensor, and what it faces."),
    "saturated": ("is saturated", "Move it out of direct sun."),
    "covered": ("stays dark in a room that is lit or in use", "Uncover it, and face it upwards."),
    "clock": (
        "has another clock than the light-state channel",
        "Check any other logger that the same computer launched.",
    ),
    "no_steps": (
        "does not show the lamp's switches",
        "Check that nothing covers it, that the lamp reaches it, and its date.",
    ),
    "bright_at_night": (
        "sees daylight at night",
        "Find how far its clock is off, and set `clock_ahead_s`.",
    ),
    "disagreement": ("disagree", "Check where each of them points."),
    "follows_sun": (
        "follows the sun, not the lamp,",
        "Shade it from the window, and calibrate its light threshold again.",
    ),
    "light_threshold": (
        "misses the lamp's switches",
        "Calibrate its light threshold beside the lamp, and launch it again.",
    ),
    "contradiction": ("has downloads that contradict each other", "`bpm withdraw` the wrong one."),
    "unseen_presence": (
        "missed someone who switched the lamp on, so an entry or an exit is false",
        "Aim a motion sensor at the desk and the door.",
    ),
    "only_passages": ("sees people pass, and not sit,", "Add a motion sensor that sees the desk."),
    "unplaced": (
        "has readings outside every `from` and `until`",
        "If it was in an office then, widen those in lab.toml.",
    ),
}
_STRETCHES_SHOWN = 3


def describe_findings(findings: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """A few sentences for each check and channel. `findings` are sorted by those, then by time."""
    for (finding, logger, quantity, detail), group in itertools.groupby(
        findings, lambda row: (row["finding"], row["logger"], row["quantity"], row["detail"])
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
        channel = f"Logger {logger}" + (f" ({quantity.replace('_', ' ')})" if quantity else "")
        stretches = ", ".join(map(_when, rows[-_STRETCHES_SHOWN:]))
        earlier, (fault, remedy) = len(rows) - _STRETCHES_SHOWN, _WORDS[finding]
        sentences = (
            f"{channel} {fault} {stretches}"
            + (f", and {earlier} times before." if earlier > 0 else "."),
            "Events of that time are not scored." if rows[0]["holds_back"] else "",
            detail,
            remedy,
        )
        yield " ".join(filter(None, sentences))


def _when(row: Mapping[str, Any]) -> str:
    since, until = (f"{row[end]:%Y-%m-%d %H:%M}" for end in ("since", "until"))
    is_instant = (row["until"] - row["since"]).total_seconds() <= 1
    return f"at {since}" if is_instant else f"from {since} to {until}"


def describe_unscored(office: Mapping[str, Any]) -> Iterator[str]:
    """Why some of an office's events are not scored, beyond the failed checks."""
    if count := office["without_light_state"]:
        yield (
            f"{count} events have no light state: no Light channel at door or desk covers them, "
            "and no desk's illuminance shows it."
        )
    if count := office["without_daylight"]:
        yield (
            f"{count} events have no daylight: no illuminance logger at the desk covers them, or "
            "no switch nearby shows the lamp's share."
        )
