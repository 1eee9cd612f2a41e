"""The lamp's state from a desk's illuminance alone. Presence is never an input."""
