"""The factors that the light's state depends on, declared once.

The experiment's columns, the network's inputs, the ranking, a registered model's signature, the
scores' contexts and the report's figures are all derived from `FACTORS`, and from the user's own
factors. A stored dataset or network keeps the factors that it was made with, so a change here
breaks no older model.

Each registered model carries a copy of this file.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Self

YES_OR_NO = (False, True)
_TRUTH_WORDS = {
    **dict.fromkeys(("1", "true", "yes", "t", "y", "on"), 1),
    **dict.fromkeys(("0", "false", "no", "f", "n", "off"), 0),
}
BLANK_WORDS = ("", "nan", "na", "n/a", "null")
# A comma before three digits may mark thousands, so such a word is left as it is.
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?(e[-+][0-9]{1,2})?")


def plain_level(written: object) -> str:
    """One spelling of a level: `Half  Open` is `half open`, and 50.0 is `50`."""
    word = " ".join(str(written).casefold().split())
    return f"{float(word.replace(',', '.')):.15g}" if _NUMBER.fullmatch(word) else word


@dataclass(frozen=True)
class Factor:
    """One input of the model: a choice among `levels`, or a quantity in `unit`."""

    name: str
    title: str  # In figures.
    meaning: str  # In the registry's descriptions.
    levels: tuple[str | bool, ...] = ()
    unit: str = ""
    optional: bool = False  # Where it is missing, the model averages over its levels.
    # The weights of that average, as [situation][level]. Without any, the levels weigh the same.
    shares: tuple[tuple[float, ...], ...] = field(default=(), compare=False)

    @property
    def column(self) -> str:
        return f"{self.name}_{self.unit}" if self.unit else self.name

    @property
    def is_yes_or_no(self) -> bool:
        return self.levels == YES_OR_NO

    @property
    def spellings(self) -> dict[str, int]:
        """The position among the levels that each `plain_level` stands for."""
        if self.is_yes_or_no:
            return _TRUTH_WORDS
        return {str(level).casefold(): position for position, level in enumerate(self.levels)}

    @property
    def choices(self) -> str:
        """What to write, for a message."""
        if self.is_yes_or_no:
            return "true or false (1 or 0)"
        return f"{', '.join(map(str, self.levels[:-1]))} or {self.levels[-1]}"

    @property
    def features(self) -> list[str]:
        """Its inputs to the network: one indicator for each level, or a single number."""
        if self.unit or self.is_yes_or_no:
            return [self.column]
        return [f"{self.name}_{level}" for level in self.levels]


OCCUPIED = Factor(
    "occupied",
    "Occupancy",
    "true after an arrival or a return, false after an exit (or 1 and 0)",
    YES_OR_NO,
)
LEAVE = Factor(
    "leave",
    "Length of leave",
    "`short` (under an hour) or `long` for an intermediate leave, else `none`",
    ("none", "short", "long"),
)
OUTDOOR = Factor(
    "outdoor",
    "Outdoor light",
    "`dark`, `normal` or `bright`",
    ("dark", "normal", "bright"),
    optional=True,
)
LIGHT_BEFORE = Factor(
    "light_before",
    "Lamp lit before",
    "true if the lamp was lit just before the event (or 1, or `on`)",
    YES_OR_NO,
    optional=True,
)
WORK_AREA = Factor(
    "work_area", "Work-area light", "daylight on the desk, without the lamp", unit="lux"
)

# A situation is a kind of event: one of the pairs of occupied and leave that can occur.
SITUATIONS = ((False, "none"), (False, "short"), (False, "long"), (True, "none"))
DEPARTURE, SHORT_LEAVE, LONG_LEAVE, ENTRY = range(len(SITUATIONS))


@dataclass(frozen=True)
class Factors:
    """A model's inputs. Every model has the situation and the work area's light.

    Its `conditions` are the further factors, whose levels can occur in any combination.
    """

    conditions: tuple[Factor, ...]

    def __iter__(self) -> Iterator[Factor]:
        return iter((OCCUPIED, LEAVE, *self.conditions, WORK_AREA))

    @property
    def columns(self) -> list[str]:
        return [factor.column for factor in self]

    @property
    def features(self) -> list[str]:
        return [feature for factor in self for feature in factor.features]

    @property
    def level_counts(self) -> tuple[int, ...]:
        return tuple(len(condition.levels) for condition in self.conditions)

    @property
    def sees_lamp(self) -> bool:
        return LIGHT_BEFORE in self.conditions

    @property
    def own(self) -> tuple[Factor, ...]:
        """The conditions that the user added, with `factors` in `lab.toml`."""
        return tuple(each for each in self.conditions if each not in (OUTDOOR, LIGHT_BEFORE))

    def axis(self, condition: Factor) -> int:
        """Its place in a tuple of levels, which begins with the situation."""
        return 1 + self.conditions.index(condition)

    def without(self, condition: Factor) -> Self:
        return type(self)(tuple(each for each in self.conditions if each != condition))

    def to_json(self) -> str:
        return json.dumps([asdict(factor) for factor in self])

    @classmethod
    def from_json(cls, text: str) -> Self:
        _, _, *conditions, _ = json.loads(text)
        for each in conditions:
            each["levels"] = tuple(each["levels"])
            each["shares"] = tuple(map(tuple, each.get("shares", ())))
        return cls(tuple(Factor(**each) for each in conditions))


# The paper's. Files of format 1 name no factors, and all have these.
PAPER_FACTORS = Factors((OUTDOOR,))

# The declaration. A condition that no logger measures must be optional, so that it can be scored.
FACTORS = Factors((OUTDOOR, LIGHT_BEFORE))
