"""A user's own query, which may read the views and nothing else."""

from collections.abc import Generator, Sequence
from typing import Any

from psycopg2.extensions import UNICODE, new_type, register_type, string_types
from sqlalchemy.exc import DBAPIError

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.warehouse.database import Warehouse, query_text

_BOOLEAN_OID = 16


def read_only(warehouse: Warehouse, query: str) -> Generator[Sequence[Any], None, None]:
    """The header, then each row, with values as PostgreSQL writes them."""
    with warehouse.transaction() as transaction:
        transaction.lock("reader")
        transaction.run("adhoc.make_reader")
    as_text = new_type(tuple(string_types.keys() - {_BOOLEAN_OID}), "TEXT", UNICODE)
    with warehouse.transaction() as transaction:
        transaction.connection.detach()  # It is about to learn to return text.
        register_type(as_text, transaction.cursor().connection)
        try:
            if transaction.run("adhoc.become_reader").scalar_one():
                raise UserError(
                    "This account can read the server's files, and cannot take the role "
                    "bpm_reader. Ask the server's administrator to grant it that role."
                )
            columns = transaction.run("adhoc.open", query=query).cursor.description
            types = [type_oid for _, type_oid, *_ in columns]
            definitions = transaction.run("adhoc.definitions", types=types).scalar_one()
            yield [name for name, *_ in columns]
            fetch = query_text("adhoc.fetch").format(definitions=definitions)
            while rows := transaction.connection.exec_driver_sql(fetch).all():
                yield from rows
        except DBAPIError as error:
            raise UserError(_explain(error.orig)) from None
        transaction.connection.rollback()  # The functions go with it.


def _explain(error: Any) -> str:
    if error.pgcode in {"25006", "42P11"}:  # A write, or something that is not one query.
        return "Only a single query that reads is allowed."
    hint = "It may read the views alone." if error.pgcode == "42501" else error.diag.message_hint
    return f"The query failed: {error.diag.message_primary}. {hint or ''}".strip()
