"""The error of each updated BPM, and of the baselines, against the physical office."""
