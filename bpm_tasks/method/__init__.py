"""The numerical method: from an experiment and an existing BPM to updated BPMs."""
