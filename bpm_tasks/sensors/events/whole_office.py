"""The whole office's presence and lamp, from those of its channels."""

from zoneinfo import ZoneInfo

from bpm_tasks._util.times import to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import ChannelTimelines
from bpm_tasks.sensors.events.visitors import occupant_presence
from bpm_tasks.sensors.inference.office import InferredLamp, measured_or_inferred


def lamp_timelines(timelines: ChannelTimelines) -> ChannelTimelines:
    """At a window, a light-state channel sees the sky."""
    return [(c, line) for c, line in timelines if not c.is_motion and c.place != "window"]


def presence_and_light(
    timelines: ChannelTimelines, zone: ZoneInfo
) -> tuple[states.Timeline, states.Timeline]:
    """The whole office's two states, from those of its channels. The lamp is the measured one."""
    light = office_light(timelines)
    return occupant_presence(_occupancy(timelines), light, zone), light


def presence_and_any_light(
    timelines: ChannelTimelines, inferred: InferredLamp, zone: ZoneInfo
) -> tuple[states.Timeline, states.Timeline]:
    """The same, with the inferred lamp wherever none is measured."""
    measured = office_light(timelines)
    light = measured_or_inferred(measured, inferred.timeline)
    presence = occupant_presence(_occupancy(timelines), light, zone)
    events_ms = presence.starts_ms[presence.observed]
    return presence, measured_or_inferred(measured, inferred.timed_by(events_ms))


def _occupancy(timelines: ChannelTimelines) -> states.Timeline:
    motion = [(c, line) for c, line in timelines if c.is_motion]
    return states.any_on([line for _, line in motion], [c.until_ms for c, _ in motion])


def office_light(timelines: ChannelTimelines) -> states.Timeline:
    return states.any_on([line for _, line in lamp_timelines(timelines)])


def held_back_ms(transaction: Transaction, office: str) -> list[tuple[int, int]]:
    """The stretches in which a channel failed a check."""
    rows = transaction.rows("events.held_back", office=office)
    return [(to_ms(row.since), to_ms(row.until)) for row in rows]
