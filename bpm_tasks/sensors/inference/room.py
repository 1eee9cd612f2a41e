"""What some weeks of a desk's illuminance show of its sensor, its lamp and its daylight."""

from typing import NamedTuple

import numpy as np

from bpm_tasks.sensors.events.steps import LEAST_LUX, SHARPNESS
from bpm_tasks.sensors.inference.edges import Edges
from bpm_tasks.sensors.inference.jumps import Sensor, find_jumps
from bpm_tasks.sensors.inference.levels import Levels, learn_levels
from bpm_tasks.sensors.inference.trace import Trace

# A step counts as daylight's unless the lamp has a level of its size with this chance or more.
_LIKELY_LEVEL_CHANCE = 0.06


class Room(NamedTuple):
    sensor: Sensor
    levels: Levels
    edges: Edges
    is_windowless: bool


def learn_room(trace: Trace, sensor: Sensor) -> Room | None:
    """None if no lamp shows."""
    jumps = find_jumps(trace, sensor, max(LEAST_LUX, 2.5 * sensor.grain_lux))
    steps = jumps.where(jumps.size_lux >= SHARPNESS * jumps.roughness_lux)
    if (levels := learn_levels(trace, sensor, steps)) is None:
        return None
    if _is_windowless(trace, sensor, levels):
        return Room(sensor, levels, Edges(sensor), True)
    is_edge = np.interp(steps.size_lux, *levels, left=0, right=0) < _LIKELY_LEVEL_CHANCE
    return Room(sensor, levels, Edges.like(steps.where(is_edge), sensor), False)


def _is_windowless(trace: Trace, sensor: Sensor, levels: Levels) -> bool:
    """The desk is never much brighter than its lamp, and seldom halfway there."""
    lux, lamp_lux = trace.lux - sensor.dark_lux, levels.quantile(0.5)
    halfway = ((lux > 0.25 * lamp_lux) & (lux < 0.7 * lamp_lux)).sum()
    is_rarely_halfway = 4 * halfway < (lux >= 0.7 * lamp_lux).sum()
    return bool(is_rarely_halfway and np.quantile(lux, 0.995) <= 1.35 * lamp_lux)
