"""How much better the augmented BPM is than the existing BPM, and how sure that is."""

from dataclasses import dataclass

from bpm_tasks._util.arrays import Floats
from bpm_tasks.method.scoring.measures import Outcomes, with_interval


@dataclass(frozen=True)
class Verdict:
    """Brier scores, and the share of the existing BPM's that is gone, with its 95% interval."""

    existing: float
    augmented: float
    gain: float
    gain_low: float
    gain_high: float


def verdict(augmented: Floats, existing: Floats, outcomes: Outcomes, reported: float) -> Verdict:
    """`reported` is the augmented BPM's score, less the luck of having been chosen."""
    ours, theirs = (outcomes.mean((p - outcomes.light_on) ** 2) for p in (augmented, existing))
    ours += max(reported - ours[0], 0)
    gain = with_interval("gain", 1 - ours / theirs.clip(min=1e-6))
    return Verdict(float(theirs[0]), float(ours[0]), **gain)
