"""Transactions on the warehouse, which run the named queries of `sql/queries`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    URL,
    Connection,
    CursorResult,
    Engine,
    TextClause,
    create_engine,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import SQL

if TYPE_CHECKING:
    import pandas as pd

Row = Any  # A named tuple whose fields only the SQL knows.


@cache
def _queries_in(file: str) -> dict[str, str]:
    parts = re.split(r"^-- name: (\w+)$", (SQL / f"queries/{file}.sql").read_text(), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def query_text(name: str) -> str:
    """`FILE.NAME` follows `-- name: NAME` in `sql/queries/FILE.sql`. `checks/NAME` is a file."""
    file, _, block = name.partition(".")
    return _queries_in(file)[block] if block else (SQL / f"{name}.sql").read_text()


@cache
def _statement(name: str) -> TextClause:
    return text(query_text(name))


@cache
def _alone(name: str) -> TextClause:
    """PostgreSQL takes statements that are sent together as one transaction."""
    isolation = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    return text("\n".join([isolation, query_text("schema.begin"), query_text(name)]))


def check_names() -> list[str]:
    return sorted(path.stem for path in SQL.glob("checks/*.sql"))


@dataclass(frozen=True)
class Transaction:
    connection: Connection

    def run(self, query: str, /, **values: Any) -> CursorResult[Any]:
        return self.connection.execute(_statement(query), values)

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        return list(self.run(query, **values))

    def row(self, query: str, /, **values: Any) -> Row | None:
        return self.run(query, **values).first()

    def frame(self, query: str, /, **values: Any) -> pd.DataFrame:
        import pandas as pd

        result = self.run(query, **values)
        return pd.DataFrame(result.all(), columns=list(result.keys()))

    def lock(self, *name: object) -> None:
        """Wait to be the only holder of `name`, on any machine, until this transaction ends."""
        self.run("schema.lock", name=":".join(map(str, name)))

    def cursor(self) -> Any:
        """The driver's own cursor, for what SQLAlchemy cannot do."""
        return self.connection.connection.cursor()

    def script(self, statements: str) -> None:
        self.cursor().execute(statements)

    def copy(self, query: str, content: bytes) -> None:
        self.cursor().copy_expert(query_text(query), io.BytesIO(content), size=1 << 20)

    def insert(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        """Feed rows to a COPY that takes CSV. None is NULL."""
        lines = io.StringIO()
        csv.writer(lines).writerows(rows)
        self.copy(query, lines.getvalue().encode())


def engine_for(url: URL) -> Engine:
    return create_engine(
        url.set(drivername="postgresql+psycopg2"),
        connect_args={"connect_timeout": 20},
        hide_parameters=True,
        pool_pre_ping=True,  # A shared server may close a connection during a long training.
    )


class Warehouse:
    def __init__(self, url: str, timezone: str) -> None:
        try:
            self.url = make_url(url)
        except ArgumentError, ValueError:
            raise UserError("BPM_WAREHOUSE_URL must look like postgresql://user@host/db.") from None
        if not self.url.drivername.startswith("postgres"):
            raise UserError("BPM_WAREHOUSE_URL must name a PostgreSQL server.")
        self._engine = engine_for(self.url)
        self.timezone = timezone

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self, isolation: str = "READ COMMITTED") -> Iterator[Transaction]:
        with self._engine.connect() as connection:
            connection.execution_options(isolation_level=isolation)
            with connection.begin():
                transaction = Transaction(connection)
                transaction.run("schema.begin", lab_timezone=self.timezone)
                yield transaction

    def rows(self, query: str, /, **values: Any) -> list[Row]:
        """Of a query that is a transaction of its own, which takes one trip to the server."""
        with self._engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            result = connection.execute(_alone(query), {**values, "lab_timezone": self.timezone})
            return list(result) if result.returns_rows else []

    def row(self, query: str, /, **values: Any) -> Row | None:
        return next(iter(self.rows(query, **values)), None)

    def value(self, query: str, /, **values: Any) -> Any:
        ((value,),) = self.rows(query, **values)
        return value

    def run(self, query: str, /, **values: Any) -> None:
        self.rows(query, **values)

    def frame(self, query: str, /, **values: Any) -> pd.DataFrame:
        with self.transaction() as transaction:
            return transaction.frame(query, **values)

    @contextmanager
    def lock(self, *name: object) -> Iterator[None]:
        """Hold a lock across other transactions. The holder's death releases it."""
        with self.transaction() as transaction:
            transaction.lock(*name)
            yield
