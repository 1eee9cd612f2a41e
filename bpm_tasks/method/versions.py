"""Raise one of these when the same inputs would give other results. Labs then redo that work."""

METHOD_VERSION = 1  # Synthesis, training and ranking.
SCORING_VERSION = 1
