"""Learning what a lamp adds to a desk: one level, several, or a dimmer's whole range."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks._util.times import MINUTE_MS
from bpm_tasks.sensors.events.steps import LEAST_LUX
from bpm_tasks.sensors.inference.edges import Edges
from bpm_tasks.sensors.inference.jumps import Jumps, Sensor, stays_level
from bpm_tasks.sensors.inference.trace import Trace

# Neighbouring levels are this far apart, in their logarithm. Above the last, it is the sun.
SPACING = 0.08
_GRID_LUX = np.exp(np.arange(np.log(LEAST_LUX), np.log(2500), SPACING))
_DIM_LUX = 100
# One step, or one night's steady light, of this size is enough to show a lamp.
_PLAIN_LUX = 60
_LEAST_ALIKE_STEPS = 4
# Daylight makes a step like this less than once in so many of the lamp's own switches.
_RARE_IN_DAYLIGHT = 0.003
# Light that is so much weaker than the lamp is a screen's, a corridor's, or the sensor waking.
_WIDEST_RANGE = 8
# When the light on each side of a step is looked at. A lamp has warmed up by the first.
_PROBES_MS = np.array([5, 9, 14, 22, 30, 45]) * MINUTE_MS


class Levels(NamedTuple):
    lux: Floats
    chances: Floats  # That a switch-on gives each level.

    def quantile(self, share: float) -> float:
        return float(self.lux[np.searchsorted(np.cumsum(self.chances), share)])


def learn_levels(trace: Trace, sensor: Sensor, steps: Jumps) -> Levels | None:
    """None unless the trace shows some light that cannot well be daylight."""
    is_lamp = _is_switch_in_the_dim(trace, sensor, steps) | _shares_one_size(trace, sensor, steps)
    sizes_lux = np.append(steps.size_lux[is_lamp], _left_on_lux(trace, sensor))
    sizes_lux = sizes_lux[sizes_lux <= _GRID_LUX[-1]]
    if len(sizes_lux) < 2 and not (sizes_lux >= _PLAIN_LUX).any():
        return None
    return _levels_of(sizes_lux[sizes_lux >= np.quantile(sizes_lux, 0.8) / _WIDEST_RANGE])


def _is_switch_in_the_dim(trace: Trace, sensor: Sensor, steps: Jumps) -> Flags:
    """A step out of dim light is a lamp's or a blind's.

    Daylight wanders alike on both sides of a switch, but an opened blind multiplies its wandering.
    A blind passes that test now and then, so most steps of that size have to.
    """
    is_dim = steps.lower_lux + sensor.grain_lux / 2 <= np.minimum(steps.size_lux / 3, _DIM_LUX)
    dim = steps.where(is_dim)
    wander = []
    for rows, probes_ms in ((dim.rows, -_PROBES_MS), (dim.rows + 1, _PROBES_MS)):
        probed = np.searchsorted(trace.times_ms, trace.times_ms[rows, None] + probes_ms)
        lux = trace.lux[probed.clip(max=len(trace.lux) - 1)]
        has_switched_back = np.abs(lux - lux[:, :1]) > 0.7 * dim.size_lux[:, None]
        wander.append(np.ptp(np.where(has_switched_back, lux[:, :1], lux), axis=1))
    darker, brighter = np.where(dim.after_lux > dim.before_lux, wander, wander[::-1])
    # Clouds may come or go between the two sides, but they move only the daylight.
    allowed_lux = np.minimum(darker + dim.lower_lux / 2, dim.size_lux / 6) + 0.02 * dim.size_lux
    # The sensor's own noise grows with the light.
    allowed_lux += np.minimum(3 * dim.roughness_lux, 0.08 * dim.size_lux)
    is_steady = brighter <= allowed_lux + min(2 * sensor.grain_lux, sensor.grain_lux + 2)
    is_alike = np.abs(np.log(dim.size_lux[:, None] / dim.size_lux)) <= 2 * SPACING
    is_dim[is_dim] = is_steady & (2 * (is_alike & is_steady).sum(axis=1) >= is_alike.sum(axis=1))
    return np.asarray(is_dim)


def _shares_one_size(trace: Trace, sensor: Sensor, steps: Jumps) -> Flags:
    """Steps in calm daylight, of a size that comes far more often than others, in any daylight."""
    minutes = np.diff(trace.times_ms)[steps.rows] / MINUTE_MS
    density = Edges(sensor).density(steps.size_lux, steps.lower_lux + steps.size_lux)
    is_rare = steps.edge_chance / minutes * density * steps.size_lux <= _RARE_IN_DAYLIGHT
    distances = np.abs(np.log(steps.size_lux / _GRID_LUX[:, None]))
    alike, near = (((distances <= reach * SPACING) & is_rare).sum(axis=1) for reach in (1, 5))
    expected = (near - alike) / 4
    found = np.zeros(len(steps.rows), bool)
    stands_out = alike >= _LEAST_ALIKE_STEPS + expected + 3 * np.sqrt(expected)
    # Among a coarse sensor's few small sizes, each stands out.
    for level in np.flatnonzero(stands_out & (6 * sensor.grain_lux <= _GRID_LUX)):
        is_alike = (distances[level] <= SPACING) & is_rare
        rises = (steps.after_lux > steps.before_lux)[is_alike]
        low_lux, high_lux = np.quantile(steps.lower_lux[is_alike], [0.1, 0.9])
        if rises.any() and not rises.all() and high_lux >= 2 * low_lux:
            found |= is_alike
    return found


def _left_on_lux(trace: Trace, sensor: Sensor) -> Floats:
    """The light of each run of hours in which it stays level, as a lamp's does through a night."""
    is_level = stays_level(trace, sensor)
    firsts, stops = np.flatnonzero(np.diff(is_level, prepend=False, append=False)).reshape(-1, 2).T
    lux = trace.lux[(firsts + stops) // 2] - sensor.dark_lux
    return np.asarray(lux[lux >= _PLAIN_LUX])


def _levels_of(sizes_lux: Floats) -> Levels:
    """The more sizes were seen only once, the likelier is one that has not been seen yet."""
    logs = np.sort(np.log(sizes_lux))
    alike = np.searchsorted(logs, logs + SPACING) - np.searchsorted(logs, logs - SPACING)
    unseen_chance = ((alike == 1).sum() + 0.2) / (len(logs) + 2)
    low_lux, high_lux = np.quantile(sizes_lux, [0.1, 0.9])
    lowest_lux, highest_lux = min(low_lux / 3, sizes_lux.min()), max(2 * high_lux, sizes_lux.max())
    lux = _GRID_LUX[slice(*np.searchsorted(_GRID_LUX, [lowest_lux, highest_lux]))]
    seen = np.exp(-0.5 * ((np.log(lux) - logs[:, None]) / (SPACING / 2)) ** 2).sum(axis=0)
    return Levels(lux, (1 - unseen_chance) * seen / seen.sum() + unseen_chance / len(lux))
