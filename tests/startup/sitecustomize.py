"""Runs first in each of the hundreds of processes that the tests start, other projects' too."""

import atexit
import gc

gc.set_threshold(500_000)
atexit.register(gc.freeze)
