"""What an experiment found in each context that it tested."""

from dataclasses import dataclass

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import Factor

_CONFOUNDED = (
    "{} and work-area light always went together in the experiment, so their effects cannot "
    "be told apart. The models give the effect to the work-area light."
)


@dataclass(frozen=True, eq=False)
class Tested:
    contexts: Contexts
    chances: Floats  # That the light is on afterwards.
    trials: Floats

    @property
    def levels_lux(self) -> Floats:
        return np.unique(self.contexts.lux)

    def is_confounded(self, condition: Factor) -> bool:
        return _is_confounded(self.contexts, condition)


def confounding_note(contexts: Contexts) -> str | None:
    conditions = contexts.factors.conditions
    notes = [_CONFOUNDED.format(c.title) for c in conditions if _is_confounded(contexts, c)]
    return " ".join(notes) or None


def _is_confounded(contexts: Contexts, condition: Factor) -> bool:
    """Whether the condition varied, but the work-area light always gave it away."""
    codes = contexts.codes(condition)
    pairs = set(zip(contexts.lux, codes, strict=True))
    return len(pairs) == len(set(contexts.lux)) and len(set(codes)) > 1
