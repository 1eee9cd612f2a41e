"""Running every check on an office, and storing what they find."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import numpy as np

from bpm_tasks._util.times import SECOND_MS, from_ms
from bpm_tasks.lab.settings import LabSettings
from bpm_tasks.lab.warehouse.database import Transaction, check_names
from bpm_tasks.sensors.checks.clock import find_offsets
from bpm_tasks.sensors.checks.clock_remedy import clock_finding
from bpm_tasks.sensors.checks.downloads import contradictions
from bpm_tasks.sensors.checks.finding import Finding
from bpm_tasks.sensors.checks.switches import Switches
from bpm_tasks.sensors.checks.threshold import blind_stretches, lit_in_the_dark
from bpm_tasks.sensors.checks.unseen import false_events_ms, sees_only_passages
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import ChannelTimelines, OfficeChannel, lamp_timelines
from bpm_tasks.sensors.events.steps import Steps


def run_checks(
    transaction: Transaction,
    office: str,
    settings: LabSettings,
    channels: list[OfficeChannel],
    timelines: ChannelTimelines,
    presence: states.Timeline,
    light: states.Timeline,
) -> None:
    """Those in SQL come last, and pass over what these have explained."""
    transaction.run("checks.begin", office=office)
    found = list(contradictions(transaction, office))
    light, zone = states.without_flicker(light), ZoneInfo(settings.timezone)
    desks = {
        c.logger: c.spans_ms for c in channels if (c.place, c.quantity) == ("desk", "illuminance")
    }
    for logger, spans_ms in desks.items():
        desk = {"office": office, "logger": logger}
        after_ms, by_ms, lux = np.reshape(transaction.rows("checks.desk_steps", **desk), (-1, 3)).T
        steps = Steps(after_ms.astype(np.int64), by_ms.astype(np.int64), lux)
        hours = np.reshape(transaction.rows("checks.desk_hours", **desk), (-1, 2))
        stays = [stay for stay in settings.placements() if stay.logger.key == logger]
        for offset in find_offsets(Switches.of(light), steps):
            found.append(clock_finding(offset, spans_ms, stays, zone))
        for doubted in found:
            steps = steps.where((steps.by_ms < doubted.since_ms) | (steps.by_ms > doubted.until_ms))
        blind = dict(lit_in_the_dark(light, *hours.T)) | dict(
            blind_stretches(light, presence, steps)
        )
        found += (_wrong_threshold(timelines, light, *each) for each in blind.items())
        found += _unseen_presence(timelines, presence, light, steps)
    rows = [
        (office, name, logger, quantity, from_ms(since_ms), from_ms(until_ms), True, detail)
        for name, logger, quantity, since_ms, until_ms, detail in dict.fromkeys(found)
    ]
    transaction.insert("checks.add_findings", rows)
    for check in check_names():
        stretches = transaction.rows(f"checks/{check}", office=office)
        transaction.insert(
            "checks.add_findings", ((office, check, *row, None) for row in stretches)
        )
    transaction.run("checks.end")


def _wrong_threshold(
    timelines: ChannelTimelines, light: states.Timeline, stretch: int, evidence: str
) -> Finding:
    since_ms, until_ms, state = (c[stretch] for c in (light.starts_ms, light.ends_ms, light.states))
    times_ms = np.linspace(since_ms, until_ms, 100).astype(np.int64)
    shares = {
        c.logger: np.mean(line.state_at(times_ms) == state) for c, line in lamp_timelines(timelines)
    }
    loggers = sorted(name for name, share in shares.items() if share > 0.9 * max(shares.values()))
    detail = (
        f"It says {'on' if state == states.ON else 'off'} throughout, while the desk {evidence}."
    )
    return Finding(
        "light_threshold", " and ".join(loggers), "light_state", since_ms, until_ms, detail
    )


def _unseen_presence(
    timelines: ChannelTimelines, presence: states.Timeline, light: states.Timeline, steps: Steps
) -> Iterator[Finding]:
    loggers = " and ".join(sorted({c.logger for c, _ in timelines if c.quantity == "occupancy"}))
    if sees_only_passages(light, presence):
        yield Finding("only_passages", loggers, "occupancy", *presence.starts_ms[[0, -1]])
    for time_ms in false_events_ms(light, presence, steps):
        yield Finding("unseen_presence", loggers, "occupancy", time_ms, time_ms + SECOND_MS)
