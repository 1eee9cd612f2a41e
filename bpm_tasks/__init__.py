"""From HOBO logger exports and an IVE experiment to an augmented building performance model."""
