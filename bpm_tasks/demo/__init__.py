"""A simulated office and occupant whose true events are known, for the demo and for tests."""
