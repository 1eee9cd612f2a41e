"""From logger readings to the events at which an occupant decides about the light."""
