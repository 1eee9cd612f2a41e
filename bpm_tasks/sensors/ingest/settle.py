"""What only all of a table's files can tell: its uptime, and how its sensors are logged."""

import numpy as np

from bpm_tasks._util.digests import digest
from bpm_tasks._util.times import MINUTE_MS
from bpm_tasks.lab.opened import Lab
from bpm_tasks.sensors.tables.uptime import uptime


def settle_tables(lab: Lab) -> None:
    with lab.warehouse.transaction() as transaction:
        for name, files, settled in transaction.rows(
            "tables.fingerprints", tables=[*lab.settings.tables]
        ):
            stated_min = lab.settings.tables[name].silent_after_min
            if (fingerprint := digest(files, stated_min)) == settled:
                continue
            transaction.run("tables.settle", table=name, fingerprint=fingerprint)
            if files:
                packed = b"".join(transaction.run("tables.pulses", table=name).scalars())
                pulses_ms = np.frombuffer(packed, "<i8").reshape(-1, 2)
                stretches = uptime(pulses_ms, stated_min and stated_min * MINUTE_MS)
                transaction.insert("tables.add_uptime", ((name, *each) for each in stretches))
