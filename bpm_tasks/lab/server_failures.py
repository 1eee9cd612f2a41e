"""Telling a failure of PostgreSQL from a bug of ours."""

import psycopg2


def server_failure(error: Exception) -> Exception | None:
    """The driver's error, if the server or the connection to it has failed."""
    cause = getattr(error, "orig", error)
    return cause if isinstance(cause, psycopg2.OperationalError | psycopg2.InterfaceError) else None
