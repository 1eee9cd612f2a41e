"""A user's own query, which may read and nothing else."""

from collections.abc import Generator, Sequence
from typing import Any

from psycopg2.extensions import UNICODE, new_type, register_type, string_types
from sqlalchemy.exc import DBAPIError

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.warehouse.database import Warehouse

_BOOLEAN_OID = 16


def read_only(warehouse: Warehouse, query: str) -> Generator[Sequence[Any], None, None]:
    """The header, then each row, with values as PostgreSQL writes them."""
    as_text = new_type(tuple(string_types.keys() - {_BOOLEAN_OID}), "TEXT", UNICODE)
    with warehouse.transaction() as transaction:
        transaction.connection.detach()  # It is about to learn to return text.
        register_type(as_text, transaction.cursor().connection)
        try:
            transaction.run("schema.open_read_only", query=query)
            batch = transaction.run("schema.fetch")
            yield list(batch.keys())
            while rows := batch.all():
                yield from rows
                batch = transaction.run("schema.fetch")
        except DBAPIError as error:
            raise UserError(_explain(error.orig)) from None


def _explain(error: Any) -> str:
    if error.pgcode in {"25006", "42P11"}:  # A write, or something that is not one query.
        return "Only a single query that reads is allowed."
    return (
        f"The query failed: {error.diag.message_primary}. {error.diag.message_hint or ''}".strip()
    )
