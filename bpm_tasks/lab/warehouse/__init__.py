"""Connections to the warehouse, its schema, and the queries in `sql/`."""
