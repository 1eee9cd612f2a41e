"""Real rooms from `../shared`: their readings, and the lamp states that came with them."""

import numpy as np

from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import office_channels
from bpm_tasks.sensors.inference.trace import Trace

# These two have no light-state channel in `labs/berkeley`. They have no daylight either.
LIT_ABOVE_LUX = {"sdh-556": 20, "sdh-621": 80}


def desk_readings(lab, office):
    with lab.open() as opened, opened.warehouse.transaction() as transaction:
        (desk,) = (c for c in office_channels(transaction, office) if c.quantity == "illuminance")
        return Trace(*desk.readings(transaction, 0, int(desk.spans_ms.max()) + 1))


def stored_lamp(lab, office, inferred):
    """The measured or the inferred stretches of `light_states`, as a timeline."""
    query = """SELECT extract(epoch FROM since) * 1000, extract(epoch FROM until) * 1000, light_on
        FROM light_states WHERE office = :office AND inferred = :inferred ORDER BY since"""
    rows = np.array(lab.rows(query, office=office, inferred=inferred), np.int64).reshape(-1, 3)
    return states.timeline(states.StateChannel(rows[:, 0], rows[:, 2], rows[:, :2]))
