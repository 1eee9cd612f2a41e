"""Python's collector of cycles, which by default takes a third of the time of our large imports."""

import atexit
import gc


def collect_seldom() -> None:
    """For a process of our own, never for a program that imports us."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Or it would search all of TensorFlow for cycles as it exits.
