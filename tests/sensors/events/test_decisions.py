import numpy as np
import pytest

from bpm_tasks.sensors.events.decisions import decisions
from bpm_tasks.sensors.events.states import StateChannel, any_on, timeline

MINUTE, HOUR = 60, 3600
MORNING = 8 * HOUR
NO_LIGHT = any_on([])


def flipping(flips_s, spans_s=((0, 48 * HOUR),)):
    """A signal that starts off and flips at each second, as recorded within the spans."""
    spans_s = np.array(spans_s)
    times_s = np.union1d(flips_s, spans_s).astype(np.int64)
    values = np.searchsorted(flips_s, times_s, side="right") % 2
    return timeline(StateChannel(times_s * 1000, values, spans_s * 1000))


def summary(found):
    return list(zip(found.times_ms // 1000, found.kind, found.leave, strict=True))


@pytest.mark.parametrize(
    ("absence_s", "expected"),
    [
        (5 * MINUTE - 1, []),
        (5 * MINUTE, [("leave", "short"), ("return", "none")]),
        (HOUR - 1, [("leave", "short"), ("return", "none")]),
        (HOUR, [("leave", "long"), ("return", "none")]),
        (6 * HOUR - 1, [("leave", "long"), ("return", "none")]),
        (6 * HOUR, [("departure", "none"), ("arrival", "none")]),
    ],
)
def test_the_length_of_an_absence_names_its_events(absence_s, expected):
    found = decisions(flipping([MORNING, 9 * HOUR, 9 * HOUR + absence_s]), NO_LIGHT)
    assert list(zip(found.kind, found.leave, strict=True)) == [("arrival", "none"), *expected]
    assert found.occupied.tolist() == [True, False, True][: len(found)]


@pytest.mark.parametrize(("until_h", "kinds"), [(14, ["arrival"]), (15, ["arrival", "departure"])])
def test_an_exit_waits_until_its_kind_is_known(until_h, kinds):
    found = decisions(flipping([MORNING, 9 * HOUR], [(0, until_h * HOUR)]), NO_LIGHT)
    assert found.kind.tolist() == kinds


@pytest.mark.parametrize(("since_h", "kinds"), [(2, ["arrival"]), (3, [])])
def test_a_first_entry_needs_six_known_vacant_hours(since_h, kinds):
    found = decisions(flipping([MORNING], [(since_h * HOUR, 12 * HOUR)]), NO_LIGHT)
    assert found.kind.tolist() == kinds


def test_no_event_is_made_up_across_a_gap():
    spans = [(0, 10 * HOUR), (11 * HOUR, 13 * HOUR), (14 * HOUR, 30 * HOUR)]
    found = decisions(flipping([MORNING, 9 * HOUR, 12 * HOUR, 13 * HOUR + 9], spans), NO_LIGHT)
    assert summary(found) == [(MORNING, "arrival", "none")]


def test_a_logger_joining_or_leaving_is_no_event():
    visitor = flipping([0], [(MORNING, 9 * HOUR)])
    assert len(decisions(any_on([flipping([]), visitor]), NO_LIGHT)) == 0


@pytest.mark.parametrize(
    ("switches_s", "light_on"),
    [([-20], 1), ([180], 1), ([181], 0), ([5, 100], 0), ([178, 182], 0), ([5, 178, 182], 1)],
)
def test_the_light_is_read_after_three_minutes_ignoring_flicker(switches_s, light_on):
    found = decisions(flipping([MORNING]), flipping(np.add(MORNING, switches_s)))
    assert found.light_on.tolist() == [light_on]


def test_the_light_is_read_just_before_an_event_that_follows_closely():
    found = decisions(flipping([MORNING, MORNING + 90]), flipping([MORNING + 5, MORNING + 90]))
    assert found.light_on.tolist() == [1, 0]


@pytest.mark.parametrize("light", [NO_LIGHT, flipping([0], [(0, MORNING + MINUTE)])])
def test_an_unknown_light_is_nan(light):
    assert np.isnan(decisions(flipping([MORNING]), light).light_on).tolist() == [True]


@pytest.mark.parametrize(("recorded_s", "count"), [(170, 0), (200, 1)])
def test_an_event_waits_for_its_light_to_settle(recorded_s, count):
    assert len(decisions(flipping([MORNING], [(0, MORNING + recorded_s)]), NO_LIGHT)) == count


def test_no_occupancy_gives_no_events():
    assert len(decisions(any_on([]), flipping([MORNING]))) == 0


@pytest.mark.parametrize("seed", range(10))
def test_a_longer_recording_only_adds_events(seed):
    rng = np.random.default_rng(seed)
    moves_s = np.cumsum(np.exp(rng.uniform(2, 10.5, 60)).astype(int))
    switches_s = np.unique(moves_s[:, None] + rng.integers(0, 200, (60, 4)))

    def events_until(last_s):
        found = decisions(flipping(moves_s, [(0, last_s)]), flipping(switches_s, [(0, last_s)]))
        return list(zip(summary(found), found.light_on, strict=True))

    whole = events_until(moves_s[-1] + 7 * HOUR)
    assert len(whole) > 10
    for last_s in moves_s + rng.integers(0, 400, 60):
        so_far = events_until(last_s)
        assert so_far == whole[: len(so_far)]
