"""Which updated BPM holds the alias `augmented`, and why."""
