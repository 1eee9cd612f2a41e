"""Any series reads back the same or is refused, however it is written, cut or spoilt."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bpm_tasks.exports import ExportError, read_export
from tests.exports.writer import DIALECTS, HOBOWARE, epoch_ms, regular_times, write_export

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)
CLOCK_CHANGES = [datetime(2024, 3, 10, 8, tzinfo=UTC), datetime(2024, 11, 3, 7, tzinfo=UTC)]


@st.composite
def series(draw):
    anytime = st.integers(1_100_000_000, 2_000_000_000).map(
        lambda seconds: datetime.fromtimestamp(seconds, UTC)
    )
    near_change = st.builds(
        lambda change, lead_s: change - timedelta(seconds=lead_s),
        st.sampled_from(CLOCK_CHANGES),
        st.integers(0, 7200),
    )
    start = draw(anytime | near_change)
    step_s = draw(st.sampled_from([1, 5, 60, 300, 900, 3600, 7200, 86400]))
    steps = draw(st.lists(st.sampled_from([1, 1, 1, 1, 1, 2, 7]), max_size=40))
    times = [start + timedelta(seconds=step_s * n) for n in accumulate(steps, initial=0)]
    tenths = st.lists(st.integers(0, 1_800_000), min_size=len(times), max_size=len(times))
    return times, [value / 10 for value in draw(tenths)]


@pytest.mark.parametrize("name", DIALECTS)
@seeded
@given(series(), st.booleans())
def test_series_reads_back_or_is_ambiguous(name, written, with_setting):
    times, values = written
    dialect = DIALECTS[name]
    try:
        export = read_export(
            write_export(times, values, dialect), date_order=dialect.order if with_setting else None
        )
    except ExportError as error:
        allowed = {"ambiguous_time"} if dialect.wall_clock else set()
        assert error.kind in allowed | (set() if with_setting else {"ambiguous_date_order"})
        return
    (channel,) = export.channels
    assert channel.times_ms.tolist() == epoch_ms(times)
    assert channel.values == pytest.approx([value * dialect.lux_per_unit for value in values])


@pytest.mark.parametrize("name", sorted(set(DIALECTS) - {"workbook"}))
def test_file_cut_at_any_byte_gives_only_true_readings(name):
    times, values = regular_times(4), [12345.6, 7.0, 1234.5, 10234.5]
    dialect = replace(DIALECTS[name], events=())
    content = write_export(times, values, dialect)
    counts = set()
    for end in range(len(content) - 100, len(content) + 1):
        with suppress(ExportError):
            (channel,) = read_export(content[:end], date_order=dialect.order).channels
            count = len(channel.values)
            counts.add(count)
            assert channel.times_ms.tolist() == epoch_ms(times[:count])
            assert channel.values / dialect.lux_per_unit == pytest.approx(values[:count])
    assert {3, 4} <= counts


@cache  # A workbook holds the time of its writing, so its length varies.
def sound_export(name):
    return write_export(regular_times(5), [1234.5] * 5, DIALECTS[name])


@settings(seeded, max_examples=300)
@given(st.sampled_from(sorted(DIALECTS)), st.data())
def test_spoilt_file_is_read_in_range_or_refused(name, data):
    content = bytearray(sound_export(name))
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        patch = st.binary(max_size=3) | st.text('0189,;."\n\t:/-e ', max_size=4).map(str.encode)
        content[at : at + data.draw(st.integers(0, 6))] = data.draw(patch)
    with suppress(ExportError):
        export = read_export(bytes(content), timezone="America/Chicago", date_order="mdy")
        assert all(0 <= row["sum"] <= row["count"] * 2e6 for row in export.summary())


@seeded
@given(st.sampled_from([1, 2, 5, 10, 15, 30]), st.integers(0, 59), st.integers(125, 300))
def test_dropped_seconds_are_restored_to_within_one_interval(step_s, second, count):
    times = regular_times(count, step_s, datetime(2024, 1, 18, 14, 0, second, tzinfo=UTC))
    content = write_export(times, range(count), replace(HOBOWARE, stamp="%m/%d/%Y %H:%M"))
    (channel,) = read_export(content).channels
    assert set(epoch_ms(times) - channel.times_ms) == {second % step_s * 1000}
