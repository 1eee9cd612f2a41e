"""Telling a failure of PostgreSQL from a bug of ours."""

import psycopg2


def server_failure(error: Exception) -> Exception | None:
    """The driver's error, if the server or the connection to it has failed."""
    cause = getattr(error, "orig", error)
    is_named = isinstance(cause, psycopg2.OperationalError | psycopg2.InterfaceError)
    # A rollback on a dead connection raises the base class. A faulty query raises a subclass.
    return cause if is_named or type(cause) is psycopg2.DatabaseError else None
