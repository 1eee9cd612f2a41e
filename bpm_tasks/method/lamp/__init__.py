"""The lamp as a chain of two states: its model, its calibration, and running it through time."""
