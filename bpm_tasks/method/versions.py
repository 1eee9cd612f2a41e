"""Raise one of these when the same inputs would give other results. Labs then redo that work."""

METHOD_VERSION = 2  # Synthesis, training, ranking and calibration.
PAPER_METHOD_VERSION = 1  # The same with the paper's rows, whose training takes many hours.
SCORING_VERSION = 3
