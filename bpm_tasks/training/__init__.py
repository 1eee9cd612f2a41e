"""Running the method once for each experiment and settings, and keeping what it gives."""
