"""The whole office's presence and lamp, from those of its channels."""

from zoneinfo import ZoneInfo

from bpm_tasks._util.times import to_ms
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import ChannelTimelines
from bpm_tasks.sensors.events.visitors import occupant_presence


def lamp_timelines(timelines: ChannelTimelines) -> ChannelTimelines:
    """At a window, a light-state channel sees the sky."""
    return [(c, line) for c, line in timelines if not c.is_motion and c.place != "window"]


def presence_and_light(
    timelines: ChannelTimelines, zone: ZoneInfo
) -> tuple[states.Timeline, states.Timeline]:
    """The whole office's two states, from those of its channels."""
    motion = [(c, line) for c, line in timelines if c.is_motion]
    occupancy = states.any_on([line for _, line in motion], [c.until_ms for c, _ in motion])
    light = office_light(timelines)
    return occupant_presence(occupancy, light, zone), light


def office_light(timelines: ChannelTimelines) -> states.Timeline:
    return states.any_on([line for _, line in lamp_timelines(timelines)])


def held_back_ms(transaction: Transaction, office: str) -> list[tuple[int, int]]:
    """The stretches in which a channel failed a check."""
    rows = transaction.rows("events.held_back", office=office)
    return [(to_ms(row.since), to_ms(row.until)) for row in rows]
