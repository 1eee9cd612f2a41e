"""The design's daylight on the work area, from the files that simulators and spreadsheets write."""

from bpm_tasks.design.daylight.reader import Daylight, read_daylight

__all__ = ["Daylight", "read_daylight"]
