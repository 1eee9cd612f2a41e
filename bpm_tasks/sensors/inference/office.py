"""The whole office's lamp, as its desks show it, and beside the state that is measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpm_tasks._util.arrays import Times
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.decisions import SETTLING_MS
from bpm_tasks.sensors.inference.desk import Stretch


@dataclass(frozen=True, eq=False)
class InferredLamp:
    timeline: states.Timeline
    blur_ms: dict[int, int]  # By the time of each switch.

    @classmethod
    def of(cls, desks: Sequence[Sequence[Stretch]]) -> Self:
        """As with light-state channels, the office is lit when any desk says so."""
        known = [[each for each in desk if each.verdict in ("on", "off")] for desk in desks]
        timelines = []
        for stretches in known:
            spans_ms = np.array([each[:2] for each in stretches], np.int64).reshape(-1, 2)
            is_lit = np.array([each.verdict == "on" for each in stretches])
            timelines.append(states.timeline(states.StateChannel(spans_ms[:, 0], is_lit, spans_ms)))
        blur_ms = {each.since_ms: each.blur_ms for stretches in known for each in stretches}
        return cls(states.any_on(timelines), blur_ms)

    def timed_by(self, events_ms: Times) -> states.Timeline:
        """With each switch moved to the event, if any, that lies between the same two readings.

        A switch within three minutes of an event counts as that event's. A desk that is read less
        often cannot tell three minutes, so its interval takes their place. No state changes.
        """
        starts_ms = self.timeline.starts_ms.copy()
        for switch in np.flatnonzero(self.timeline.observed):
            at_ms = int(starts_ms[switch])
            if 2 * (blur_ms := self.blur_ms[at_ms]) > SETTLING_MS:
                # Another desk's switch may lie in the same interval.
                after_ms = max(at_ms - blur_ms, starts_ms[switch - 1])
                by_ms = min(at_ms + blur_ms, starts_ms[switch + 1] - 1)
                near_ms = events_ms[slice(*np.searchsorted(events_ms, [after_ms, by_ms], "right"))]
                if len(near_ms):
                    starts_ms[switch] = near_ms[np.abs(near_ms - at_ms).argmin()]
        return replace(self.timeline, starts_ms=starts_ms)


def measured_or_inferred(measured: states.Timeline, inferred: states.Timeline) -> states.Timeline:
    """Where one takes over from the other, no switch was seen."""
    starts_ms = np.union1d(measured.starts_ms, inferred.starts_ms)
    state = measured.state_at(starts_ms)
    is_inferred = state == states.UNKNOWN
    state[is_inferred] = inferred.state_at(starts_ms[is_inferred])
    observed = np.where(
        is_inferred,
        np.isin(starts_ms, inferred.starts_ms[inferred.observed]),
        np.isin(starts_ms, measured.starts_ms[measured.observed]),
    )
    is_change = state != states.previous_states(state)
    return states.Timeline(starts_ms[is_change], state[is_change], observed[is_change])


def known_stretches(
    measured: states.Timeline, inferred: states.Timeline
) -> Iterator[tuple[int, int, bool, bool]]:
    """The start and end of each, whether the lamp is on, and whether that is inferred."""
    measured = states.without_flicker(measured)
    either = measured_or_inferred(measured, inferred)
    starts_ms = np.union1d(measured.starts_ms, either.starts_ms)
    columns = either.state_at(starts_ms), measured.state_at(starts_ms) == states.UNKNOWN
    for since_ms, until_ms, state, is_inferred in zip(
        starts_ms.tolist(), starts_ms[1:].tolist(), *(c.tolist() for c in columns), strict=False
    ):
        if state != states.UNKNOWN:
            yield since_ms, until_ms, state == states.ON, is_inferred
