"""Clocks, and the rows of the tables."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

Rows = Iterator[tuple[str, ...]]
COMPARISON = ("job", "ours", "peer", "ratio", "target"), ("---",) * 5
# From a small parent, because a child's peak starts at its parent's size.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def pace() -> str:
    """Shows whether other work, perhaps on a virtual machine's host, is slowing this one."""
    loops_s = [seconds(lambda: sum(n * n for n in range(2_000_000))) for _ in range(5)]
    return f"A fixed loop takes {1000 * min(loops_s):.0f} to {1000 * max(loops_s):.0f} ms."


def peak_mb(*command: object) -> float:
    peak = subprocess.check_output([sys.executable, "-c", _PEAK, *map(str, command)])
    return int(peak) / (2**20 if sys.platform == "darwin" else 1024)


def medians(*trials: Callable[[], float], repeats: int = 5) -> list[float]:
    """The trials take turns, so that a busy moment costs each of them alike."""
    rounds = [[trial() for trial in trials] for _ in range(repeats)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def shown(value: float, unit: str = "s") -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def faster(job: str, ours_s: float, peer_s: float, target: float) -> tuple[str, ...]:
    ratio = peer_s / ours_s
    verdict = f"{target:,g}×: {'met' if ratio >= target else 'MISSED'}"
    times = f"{shown(max(ratio, 1 / ratio), '').strip()}× {'faster' if ratio >= 1 else 'slower'}"
    return job, shown(ours_s), shown(peer_s), times, verdict


def within(job: str, ours: float, peer: float, limit: float, unit: str = "s") -> tuple[str, ...]:
    verdict = f"{limit:g}× at most: {'met' if ours <= limit * peer else 'MISSED'}"
    return job, shown(ours, unit), shown(peer, unit), f"{ours / peer:.2f}×", verdict


def verdict(value: float, relation: str, target: float, form: str) -> str:
    is_met = value >= target if relation == ">=" else value <= target
    bound = "at least" if relation == ">=" else "at most"
    return f"{target:{form}} {bound}: {'met' if is_met else 'MISSED'}"
