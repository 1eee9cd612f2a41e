"""From the loggers' files to readings, and from readings to events."""
