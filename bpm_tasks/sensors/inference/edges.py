"""How readily daylight makes a jump: by drifting, or by an edge.

An edge is a sudden change in daylight: a cloud's rim, a blind, a patch of sun. It leaves a share of
the light, whereas a lamp takes away an amount.
"""

from typing import NamedTuple, Self

import numpy as np

from bpm_tasks._util.arrays import Floats
from bpm_tasks.sensors.inference.jumps import Jumps, Sensor

_SHARES_LEFT = np.linspace(0, 1, 101)
# Before a room has shown its own edges, the deep ones count as rare.
_USUAL_DENSITY, _USUAL_WEIGHT = 2.5 * _SHARES_LEFT**1.5 + 1e-4, 10
# Shallow edges are likelier in weaker daylight. Believed in full, that would add up, over a cloudy
# day, to a lamp that nobody switched on.
_WEAK_DAYLIGHT_POWER = 0.2


class Edges(NamedTuple):
    sensor: Sensor
    share_left_density: Floats = _USUAL_DENSITY

    @classmethod
    def like(cls, steps: Jumps, sensor: Sensor) -> Self:
        """A room's blinds always leave the same share, and its clouds a range of their own."""
        brighter_lux = steps.lower_lux + steps.size_lux + 2 * sensor.grain_lux
        left = 1 - steps.size_lux / brighter_lux
        seen = _student_density(_SHARES_LEFT - left[:, None], 0.01 + 0.06 * left[:, None])
        # A lit lamp makes the edges look shallower than they are, so the usual ones always count.
        usual_weight = _USUAL_WEIGHT + 3 * len(left)
        density = (seen.sum(axis=0) + usual_weight * _USUAL_DENSITY) / (len(left) + usual_weight)
        # Shallow edges are seldom sharp enough to be seen, and are no rarer for that.
        return cls(sensor, np.maximum(density, np.where(_SHARES_LEFT > 0.7, density[70], 0)))

    def density(self, size_lux: Floats, brighter_lux: Floats) -> Floats:
        """Per lux, of an edge of this size, up or down, with this daylight on its brighter side."""
        brighter_lux = self._with_grain(brighter_lux)
        left = 1 - size_lux / brighter_lux
        at = (left.clip(min=0) * (len(_SHARES_LEFT) - 1) + 0.5).astype(np.intp)
        return np.asarray(self.share_left_density[at] * (left > 0) / (2 * brighter_lux))

    def jump_density(
        self, jumps: Jumps, share_before: Floats, share_after: Floats, doubt_lux: Floats
    ) -> Floats:
        """How likely each jump is, per lux, if the lamp's share went from one value to the other.

        The shares and the doubt about their difference are tables, and each jump gets such a table.
        """
        before, after, roughness, edge_chance = (each[:, None, None] for each in jumps[1:])
        rest_lux = np.abs(after - before - (share_after - share_before))
        daylight_lux = np.maximum(before - share_before, after - share_after)
        brighter_lux = np.maximum(before, after)
        edge = self.density(rest_lux, daylight_lux)
        weakness = self._with_grain(daylight_lux) / self._with_grain(brighter_lux)
        edge *= weakness**_WEAK_DAYLIGHT_POWER
        drift = _student_density(rest_lux, np.sqrt(roughness**2 + doubt_lux**2))
        return np.asarray((1 - edge_chance) * drift + edge_chance * edge)

    def _with_grain(self, lux: Floats) -> Floats:
        return np.asarray(lux.clip(min=0) + 2 * self.sensor.grain_lux)


def _student_density(error: Floats, scale: Floats) -> Floats:
    """Student's t with five degrees of freedom: a bell that forgives an outlier."""
    spread = 1 + (error / scale) ** 2 / 5
    return np.asarray(0.3796 / (scale * spread * spread * spread))
