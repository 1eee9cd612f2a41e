"""What an experiment found in each context that it tested."""

import itertools
from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import LIGHT_BEFORE, Factor

_CONFOUNDED = (
    "{} and work-area light always went together in the experiment, so their effects cannot "
    "be told apart. The models give the effect to the work-area light."
)
_ALIKE = "{} and {} always went together in the experiment, so their effects cannot be told apart."


@dataclass(frozen=True, eq=False)
class Tested:
    contexts: Contexts
    chances: Floats  # That the light is on afterwards.
    trials: Floats

    @property
    def levels_lux(self) -> Floats:
        return np.unique(self.contexts.lux)

    def is_confounded(self, condition: Factor) -> bool:
        return is_confounded(self.contexts, condition)


def confounding_note(contexts: Contexts) -> str | None:
    conditions = contexts.factors.conditions
    notes = [_CONFOUNDED.format(c.title) for c in conditions if is_confounded(contexts, c)]
    for first, second in itertools.combinations([c for c in conditions if c != LIGHT_BEFORE], 2):
        pair = contexts.codes(first), contexts.codes(second)
        if _gives_away(*pair) or _gives_away(*pair[::-1]):
            notes.append(_ALIKE.format(first.title, second.title))
    return " ".join(notes) or None


def is_confounded(contexts: Contexts, condition: Factor) -> bool:
    """Whether the condition varied, but the work-area light always gave it away."""
    return _gives_away(contexts.lux, contexts.codes(condition))


def _gives_away(values: Floats | Codes, codes: Codes) -> bool:
    pairs = set(zip(values, codes, strict=True))
    return len(pairs) == len(set(values)) and len(set(codes)) > 1
