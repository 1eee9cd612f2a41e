"""A user's own query, which may read the views and nothing else."""

import csv
from collections.abc import Generator, Sequence
from typing import Any

from sqlalchemy.exc import DBAPIError

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.warehouse.database import Warehouse

_BOOLEAN_OID = 16
_TRUTH = {"t": "True", "f": "False", "": ""}


def read_only(warehouse: Warehouse, query: str) -> Generator[Sequence[Any]]:
    """The header, then each row, with values as PostgreSQL writes them."""
    with warehouse.transaction() as transaction:
        transaction.lock("reader")
        transaction.run("adhoc.make_reader")
    csv.field_size_limit(1 << 30)
    with warehouse.transaction() as transaction:
        try:
            if transaction.run("adhoc.become_reader").scalar_one():
                raise UserError(
                    "This account can read the server's files, and cannot take the role "
                    "bpm_reader. Ask the server's administrator to grant it that role."
                )
            columns = transaction.run("adhoc.open", query=query).cursor.description
            yield [name for name, *_ in columns]
            booleans = [at for at, (_, kind, *_) in enumerate(columns) if kind == _BOOLEAN_OID]
            while records := transaction.run("adhoc.fetch").scalars().all():
                for row in csv.reader(
                    (record[1:-1] or '""' for record in records), escapechar="\\"
                ):
                    for at in booleans:
                        row[at] = _TRUTH[row[at]]
                    yield row
        except DBAPIError as error:
            raise UserError(_explain(error.orig)) from None
        transaction.connection.rollback()  # The functions go with it.


def _explain(error: Any) -> str:
    if error.pgcode in {"25006", "42P11"}:  # A write, or something that is not one query.
        return "Only a single query that reads is allowed."
    hint = "It may read the views alone." if error.pgcode == "42501" else error.diag.message_hint
    return f"The query failed: {error.diag.message_primary}. {hint or ''}".strip()
