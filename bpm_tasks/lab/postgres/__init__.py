"""The private PostgreSQL cluster in a lab."""
