"""Running every check on an office, and storing what they find."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from bpm_tasks._util.times import HOUR_MS, SECOND_MS, from_ms, to_ms
from bpm_tasks.exports.limits import CLOCK_SKEW_MS
from bpm_tasks.lab.settings import LabSettings, Placement
from bpm_tasks.lab.warehouse.database import Transaction, check_names
from bpm_tasks.sensors.checks.clock import find_offsets
from bpm_tasks.sensors.checks.clock_remedy import clock_finding
from bpm_tasks.sensors.checks.desk import Desk
from bpm_tasks.sensors.checks.downloads import contradictions
from bpm_tasks.sensors.checks.finding import Finding
from bpm_tasks.sensors.checks.stepless import stepless_stretches
from bpm_tasks.sensors.checks.switches import Switches
from bpm_tasks.sensors.checks.threshold import blind_stretches
from bpm_tasks.sensors.checks.unseen import false_events_ms, sees_only_passages
from bpm_tasks.sensors.events import states
from bpm_tasks.sensors.events.channels import ChannelTimelines, OfficeChannel
from bpm_tasks.sensors.events.steps import Steps
from bpm_tasks.sensors.events.whole_office import lamp_timelines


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
    light, stays = states.without_flicker(light), defaultdict(list)
    for stay in settings.placements:
        if stay.office == office:
            stays[stay.logger.key].append(stay)
    doubts = contradictions(transaction, office)
    found = [part for each in doubts for part in _during(stays[each.logger], each)]
    desks = {c.logger: c for c in channels if (c.place, c.quantity) == ("desk", "illuminance")}
    for logger, channel in desks.items():
        desk, switches = Desk.read(transaction, office, logger), Switches.of(light)
        for offset in find_offsets(switches, desk.steps):
            clock = clock_finding(offset, channel.spans_ms, stays[logger], settings.zone)
            found += _during(stays[logger], clock)
        for doubted in found:
            if doubted.logger == logger or doubted.quantity != "illuminance":
                desk = desk.without(doubted.since_ms, doubted.until_ms)
        found += (
            _wrong_threshold(timelines, *each) for each in blind_stretches(light, presence, desk)
        )
        found += _unseen_presence(timelines, presence, light, desk.steps)
        for stretch in stepless_stretches(switches, desk):
            found += _during(stays[logger], Finding("no_steps", logger, "illuminance", *stretch))
    rows: list[tuple[object, ...]] = [
        (office, name, logger, quantity, from_ms(since_ms), from_ms(until_ms), True, detail)
        for name, logger, quantity, since_ms, until_ms, detail in dict.fromkeys(found)
    ]
    rows += (
        (office, "gap", channel.logger, channel.quantity, *map(from_ms, gap_ms), False, None)
        for channel, line in timelines
        if channel.holding
        for gap_ms in _gaps_ms(line)
    )
    transaction.insert("checks.add_findings", rows)
    for check in check_names():
        stretches = transaction.rows(f"checks/{check}", office=office, clock_skew_ms=CLOCK_SKEW_MS)
        transaction.insert(
            "checks.add_findings", ((office, check, *row, None) for row in stretches)
        )
    transaction.run("checks.end", office=office)


def _gaps_ms(line: states.Timeline) -> list[list[int]]:
    """Of a table's state. Those of other channels are found in `gap.sql`."""
    is_gap = (line.states == states.UNKNOWN) & (line.durations_ms > HOUR_MS)
    return list(np.c_[line.starts_ms, line.ends_ms][is_gap].tolist())


def _during(stays: list[Placement], finding: Finding) -> Iterator[Finding]:
    """The parts of a finding in which its logger was in this office."""
    for stay in stays:
        since_ms = max(finding.since_ms, to_ms(stay.since))
        if since_ms < (until_ms := min(finding.until_ms, to_ms(stay.until))):
            yield finding._replace(since_ms=since_ms, until_ms=until_ms)


def _wrong_threshold(
    timelines: ChannelTimelines, since_ms: int, until_ms: int, state: int, evidence: str
) -> Finding:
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
