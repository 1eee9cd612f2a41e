"""The user's own factors: further columns of an experiment, such as `blinds`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.names import name_key
from bpm_tasks.method.factors import (
    FACTORS,
    LIGHT_BEFORE,
    YES_OR_NO,
    Factor,
    Factors,
    plain_level,
)

MOST_LEVELS = 8
# Every model holds a curve for each combination, so scoring takes that many times as long.
MOST_COMBINATIONS = 36
_LONGEST_NAME = 60
# A factor's column sits beside these: in an experiment, in an office's events, and in results.
_TAKEN_NAMES = (
    *(name for factor in FACTORS for name in (factor.name, factor.column)),
    *("participant", "sequence", "event", "light_on", "p_light_on", "mean", "min", "max"),
    *("day", "kind", "occurred_at", "absence_s", "light_inferred"),
)


def usable_name(heading: str) -> str | None:
    """What to write under `factors` for the column with this heading, if it can be a factor."""
    name = " ".join(re.findall(r"\w[\w-]*", heading))
    is_free = name_key(name) not in ("", *map(name_key, _TAKEN_NAMES))
    return name if is_free and len(name) <= _LONGEST_NAME else None


def check_names(names: Sequence[str]) -> None:
    keys = [name_key(name) for name in names]
    for name, key in zip(names, keys, strict=True):
        if key in map(name_key, _TAKEN_NAMES):
            raise UserError(
                f"{name!r} is a name that bpm uses itself. Leave it out, or if the column is a "
                "factor of your own, give it another name."
            )
        if (usable := usable_name(name)) != name:
            raise UserError(
                f"{name!r} cannot name a factor: use up to {_LONGEST_NAME} letters, digits, "
                "spaces, dashes and underscores."
                + (f" Write {usable!r}, which matches the same column." if usable else "")
            )
        if keys.count(key) > 1:
            raise UserError(f"The factor {name!r} is listed twice.")


def own_factor(name: str, written: Iterable[str]) -> Factor:
    """The factor whose levels are these words. Neither their order nor their case counts."""
    words = sorted({plain_level(word) for word in written}, key=_numbers_by_size)
    if unprintable := [word for word in words if not word.isprintable()]:
        raise UserError(f"{name} has a level with an invisible character: {unprintable[0]!r}.")
    if {LIGHT_BEFORE.spellings.get(word) for word in words} == {0, 1}:
        return Factor(name, name, "true or false (or 1 and 0)", YES_OR_NO, optional=True)
    if len(words) < 2:
        raise UserError(
            f"{name} is always {''.join(words)!r}, so its effect cannot be learned. Give it two "
            "levels or more, or leave it out of the factors."
        )
    if len(words) > MOST_LEVELS:
        raise UserError(
            f"{name} has {len(words)} different values, and a factor can have {MOST_LEVELS}. "
            "Group them into a few levels, such as low and high."
        )
    # The registry shows Markdown, in which a backtick would end the quotation.
    *others, last = ("`" + word.replace("`", "'") + "`" for word in words)
    return Factor(name, name, f"{', '.join(others)} or {last}", tuple(words), optional=True)


def _numbers_by_size(word: str) -> tuple[float, str]:
    number = re.match(r"-?[0-9]+(\.[0-9]+)?", word)
    return float(number[0]) if number else math.inf, word


def check_combinations(own: Sequence[Factor]) -> None:
    if (count := math.prod(len(factor.levels) for factor in own)) > MOST_COMBINATIONS:
        sizes = ", ".join(f"{factor.name} has {len(factor.levels)}" for factor in own)
        raise UserError(
            f"The factors' levels make {count} combinations ({sizes}), and a model can have "
            f"{MOST_COMBINATIONS}. Leave a factor out, or merge some levels."
        )


def find_factor(factors: Factors, name: str) -> Factor:
    """One of a model's own factors, whatever the case and punctuation of its name."""
    for factor in factors.own:
        if name_key(factor.name) == name_key(name):
            return factor
    names = ", ".join(factor.name for factor in factors.own)
    raise UserError(
        f"The model has no factor {name!r}. "
        + (f"Its own factors: {names}." if names else "It was trained without `factors`.")
    )


def level_positions(factors: Factors, chosen: Mapping[str, object]) -> dict[str, int]:
    """From names and levels as a user typed them, to each level's position by its factor."""
    positions = {}
    for name, level in chosen.items():
        factor = find_factor(factors, name)
        if (position := factor.spellings.get(plain_level(level))) is None:
            raise UserError(f"{factor.name} is {str(level)!r}. Write {factor.choices}.")
        positions[factor.name] = position
    return positions
