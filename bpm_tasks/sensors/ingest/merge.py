"""Which reading counts when downloads of one channel overlap.

At each instant a download that kept its seconds wins, then the one with the finest resolution,
then the one that begins first, then the one that ends last, then the lower hash. Within a file
the later row wins. None of this depends on the order in which the files arrived.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from bpm_tasks._util.times import DAY_MS


def _none() -> NDArray[np.int32]:
    return np.empty(0, np.int32)


@dataclass(frozen=True)
class Series:
    """One channel of one export."""

    series_id: int
    resolution: float
    early_ms: int
    first_ms: int
    last_ms: int
    sha256: str

    @property
    def rank(self) -> tuple[int, float, int, int, str]:
        return self.early_ms, self.resolution, self.first_ms, -self.last_ms, self.sha256


@dataclass(frozen=True, eq=False)
class Segment:
    """One UTC day of a series. Values are thousandths of a lux, or of a state."""

    series: Series
    midnight_ms: int
    offsets_ms: NDArray[np.int32]
    thousandths: NDArray[np.int32]
    hidden_offsets_ms: NDArray[np.int32] = field(default_factory=_none)
    hidden_thousandths: NDArray[np.int32] = field(default_factory=_none)
    conflicts: int = 0


def split_into_days(
    series: Series, times_ms: NDArray[np.int64], values: NDArray[np.float64]
) -> list[Segment]:
    if not len(times_ms):
        return []
    order = np.argsort(times_ms, kind="stable")
    times_ms, thousandths = times_ms[order], np.rint(values[order] * 1000).astype(np.int32)
    days = times_ms // DAY_MS
    cuts = np.flatnonzero(np.diff(days)) + 1
    return [
        Segment(series, int(day) * DAY_MS, (times - day * DAY_MS).astype(np.int32), part)
        for day, times, part in zip(
            days[[0, *cuts]], np.split(times_ms, cuts), np.split(thousandths, cuts), strict=True
        )
    ]


def merge(segments: list[Segment]) -> list[Segment]:
    """Segments of one channel and day, with each instant kept by one and hidden by the rest.

    A segment that comes out as it went in is returned as the same object.
    """
    # Weakest first, and hidden before kept: the last reading at each instant is then the winner.
    segments = sorted(segments, key=lambda segment: segment.series.rank, reverse=True)
    offsets = np.concatenate([a for s in segments for a in (s.hidden_offsets_ms, s.offsets_ms)])
    values = np.concatenate([a for s in segments for a in (s.hidden_thousandths, s.thousandths)])
    sizes = [len(s.hidden_offsets_ms) + len(s.offsets_ms) for s in segments]
    if sizes == [len(segments[0].offsets_ms)] and (np.diff(offsets) > 0).all():
        return segments
    instants = _true_instants(offsets, np.repeat([s.series.early_ms for s in segments], sizes))
    order = np.argsort(instants, kind="stable")
    offsets, instants, values = offsets[order], instants[order], values[order]
    owners = np.repeat(np.arange(len(segments)), sizes)[order]
    kept = np.append(np.diff(instants) > 0, True)

    hidden = np.flatnonzero(~kept)
    winners = np.searchsorted(instants, instants[hidden], side="right") - 1
    rounding = np.array([500 * segment.series.resolution + 1 for segment in segments])
    allowed = rounding[owners[hidden]] + rounding[owners[winners]]
    differing = hidden[np.abs(values[hidden] - values[winners]) > allowed]
    conflicts = np.bincount(owners[differing], minlength=len(segments))

    merged = []
    for index, before in enumerate(segments):
        keeps, hides = kept & (owners == index), ~kept & (owners == index)
        after = replace(
            before,
            offsets_ms=offsets[keeps],
            thousandths=values[keeps],
            hidden_offsets_ms=offsets[hides],
            hidden_thousandths=values[hides],
            conflicts=int(conflicts[index]),
        )
        same = after.conflicts == before.conflicts and np.array_equal(
            after.offsets_ms, before.offsets_ms
        )
        merged.append(before if same else after)
    return merged


def _true_instants(offsets: NDArray[np.int32], early_ms: NDArray[np.int64]) -> NDArray[np.int32]:
    """A reading that lost its seconds is the exact download's next one, if that is near enough."""
    if early_ms.all() or not early_ms.any():
        return offsets
    exact = np.sort(offsets[early_ms == 0])
    following = exact[np.minimum(np.searchsorted(exact, offsets), len(exact) - 1)]
    return np.where((following >= offsets) & (following < offsets + early_ms), following, offsets)
