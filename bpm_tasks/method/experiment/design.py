"""The paper's sequences, by its Spatial-Temporal Event-Driven (STED) design."""

import itertools

from bpm_tasks.method.experiment.vocabulary import WORK_AREA_LUX, file_columns
from bpm_tasks.method.factors import PAPER_FACTORS

LEVELS = tuple(WORK_AREA_LUX)


def sted_design(participants: int = 1, *, light_apart: bool = True) -> str:
    """A CSV with `light_on` to fill in: 3 arrivals × 2 leaves × 3 returns × 2 departures each.

    With `light_apart`, a Latin square pairs each work-area level equally often with each outdoor
    level at every event. Without it the two go together, as in the paper. Half of the sequences
    start with the light on, whichever level of whichever factor is picked.
    """
    lines = [",".join(file_columns(PAPER_FACTORS))]
    for participant in range(1, participants + 1):
        sequences = itertools.product(range(3), range(2), range(3), range(2))
        for number, (arrival, leave, back, departure) in enumerate(sequences, start=1):
            for event, occupied, absence, level, light_on in (
                ("initial", 0, "none", arrival, (leave + departure) % 2),
                ("arrival", 1, "none", arrival, ""),
                ("leave", 0, ("short", "long")[leave], arrival, ""),
                ("return", 1, "none", back, ""),
                ("departure", 0, "none", departure, ""),
            ):
                outdoor = LEVELS[(arrival + back) % 3 if light_apart else level]
                cells = number, event, occupied, absence, outdoor, LEVELS[level], light_on
                lines.append(",".join([f"P{participant}", *map(str, cells)]))
    return "\n".join(lines) + "\n"
