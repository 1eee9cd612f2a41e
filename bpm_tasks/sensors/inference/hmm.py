"""A hidden Markov model whose state is the lamp's share of the light: none, or one of its levels.

The trace is cut into spells at each jump, and at least every half hour. The chance of passing from
one state to another depends on the jump between two spells. hmmlearn has one fixed table of
transitions, so the forward-backward pass is written out here.
"""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks._util.times import HOUR_MS, MINUTE_MS
from bpm_tasks.sensors.inference.jumps import GAP_MS, find_jumps, stays_level
from bpm_tasks.sensors.inference.levels import SPACING, Levels
from bpm_tasks.sensors.inference.room import Room
from bpm_tasks.sensors.inference.trace import Trace

_LONGEST_SPELL_MS = 30 * MINUTE_MS
# The rate of a working day. At night the dark itself shows the state.
_SWITCHES_PER_HOUR = 0.4
_LEVEL_CHANGES_PER_HOUR = 0.05
# A lamp that fades slowly makes no jump. That is as likely as a switch within this long.
_UNSEEN_HOURS = 5e-4
# Daylight often moves by less than this share of itself, so a smaller lamp cannot be seen in it.
_LEAST_SHARE = 0.15


class Spells(NamedTuple):
    firsts: Codes  # The row of the trace at which each begins.
    lit_chance: Floats  # Without the levels that the daylight drowns.
    unlit_chance: Floats


def lit_chances(trace: Trace, room: Room) -> Spells:
    sensor, levels = room.sensor, room.levels
    shares_lux = np.append(0, levels.lux)
    least_lux = max(levels.quantile(0.1) / 4, 2 * sensor.grain_lux)
    jumps = find_jumps(trace, sensor, least_lux, levels.quantile(0.5))
    intervals_ms = np.diff(trace.times_ms)
    gaps = np.flatnonzero(intervals_ms > GAP_MS)
    half_hours = np.flatnonzero(np.diff(trace.times_ms // _LONGEST_SPELL_MS))
    cuts = np.unique(np.concatenate([jumps.rows, gaps, half_hours]))
    firsts = np.append(0, cuts + 1)

    stays, switches = np.eye(len(shares_lux)), _switches(levels)
    before, after = shares_lux[:, None], shares_lux[None, :]
    doubt_lux = SPACING / 2 * np.maximum(before, after) * (before != after)
    hours = intervals_ms[jumps.rows, None, None] / HOUR_MS
    at_jumps = (stays + hours * switches) * room.edges.jump_density(jumps, before, after, doubt_lux)
    at_first = np.append(1, levels.chances) / 2
    transitions = [stays + _UNSEEN_HOURS * switches] * len(cuts)
    for cut, table in zip(np.searchsorted(cuts, jumps.rows), at_jumps, strict=True):
        transitions[cut] = table
    for cut in np.searchsorted(cuts, gaps):
        transitions[cut] = np.tile(at_first, (len(at_first), 1))

    fits = _fits(trace, room, firsts, shares_lux)
    chances = posterior(at_first, transitions, fits)
    is_drowned = shares_lux < _LEAST_SHARE * np.minimum.reduceat(trace.lux, firsts)[:, None]
    return Spells(firsts, (chances * ~is_drowned)[:, 1:].sum(axis=1), chances[:, 0])


def _switches(levels: Levels) -> Floats:
    """The hourly rate of switching from each state to each other."""
    table = np.zeros((len(levels.lux) + 1,) * 2)
    table[0, 1:], table[1:, 0] = _SWITCHES_PER_HOUR * levels.chances, _SWITCHES_PER_HOUR
    table[1:, 1:] = _LEVEL_CHANGES_PER_HOUR * levels.chances
    np.fill_diagonal(table, 0)
    return table


def _fits(trace: Trace, room: Room, firsts: Codes, shares_lux: Floats) -> Floats:
    """How well each share fits each spell's own light."""
    sensor = room.sensor
    lowest_lux = np.minimum.reduceat(trace.lux, firsts)[:, None] - sensor.dark_lux
    minutes = np.diff(trace.times_ms[firsts], append=trace.times_ms[-1])[:, None] / MINUTE_MS
    slack_lux = SPACING * shares_lux + 2 * sensor.grain_lux
    # A desk that is darker than the lamp alone proves it off, unless it is only briefly shaded.
    lacking = ((shares_lux - lowest_lux) / slack_lux - 1).clip(min=0)
    misfit = np.minimum(lacking**2 / 2, (1 + minutes).clip(max=12))
    # Light that stays level for hours is not daylight.
    daylight = ((lowest_lux - shares_lux) / (slack_lux + lowest_lux / 4)).clip(0, 1)
    could_be_lamp = (lowest_lux >= 0.8 * shares_lux[1]) & (lowest_lux <= 1.2 * shares_lux[-1])
    is_level = (stays_level(trace, sensor)[firsts, None] | room.is_windowless) & could_be_lamp
    return np.asarray(np.exp(-misfit - is_level * daylight**2 * minutes.clip(max=30) / 10))


def posterior(at_first: Floats, transitions: list[Floats], fits: Floats) -> Floats:
    """The chance of each state in each spell, given the whole trace."""
    forward, backward = np.empty_like(fits), np.ones_like(fits)
    forward[0] = at_first * fits[0]
    for spell, table in enumerate(transitions):
        reached = forward[spell] @ table * fits[spell + 1]
        forward[spell + 1] = reached / reached.sum()
    for spell in reversed(range(len(transitions))):
        ahead = transitions[spell] @ (fits[spell + 1] * backward[spell + 1])
        backward[spell] = ahead / ahead.sum()
    both = forward * backward
    return np.asarray(both / both.sum(axis=1, keepdims=True))
