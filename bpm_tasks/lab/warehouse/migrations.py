"""Bringing the schema up to date: each migration once, and the views whenever anything changes."""

from psycopg2 import errors
from sqlalchemy.exc import DBAPIError

from bpm_tasks._util.digests import digest
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import SQL
from bpm_tasks.lab.warehouse.database import Transaction, Warehouse


def migrate(warehouse: Warehouse) -> None:
    migrations = {path.name: path.read_text() for path in sorted(SQL.glob("migrations/*.sql"))}
    views = [path.read_text() for path in sorted(SQL.glob("views/*.sql"))]
    names = [*migrations, f"views-{digest(views)}"]
    with warehouse.transaction() as transaction:
        if _applied(transaction) == set(names):
            return
        transaction.lock("migrate")
        transaction.run("schema.create")
        applied = _applied(transaction)
        if applied == set(names):  # Another process had the lock first.
            return
        if unknown := [name for name in applied - migrations.keys() if name.endswith(".sql")]:
            raise UserError(
                f"A newer release has upgraded this warehouse ({max(unknown)}). Upgrade bpm too."
            )
        grants = list(transaction.run("schema.grants_on_views").scalars())
        dependents = _drop_views(transaction)
        try:
            for script in (*(s for name, s in migrations.items() if name not in applied), *views):
                transaction.script(script)
        except errors.Error as error:
            if dependents:
                raise UserError(
                    f"This release changes views that objects of yours are built on: {dependents}. "
                    "Drop those objects, run this command again, then create them again. "
                    "Nothing was changed."
                ) from error
            raise
        for grant in grants:
            transaction.script(grant)
        transaction.run("schema.record", names=names)


def _drop_views(transaction: Transaction) -> str | None:
    """PostgreSQL can replace a view in place only if it keeps every column, in order.

    Where a user's own objects are built on our views, dropping ours would destroy theirs. Then
    ours stay, to be replaced in place, and this returns PostgreSQL's list of those objects.
    """
    try:
        with transaction.connection.begin_nested():
            transaction.run("schema.drop_views")
    except DBAPIError as error:
        if not isinstance(error.orig, errors.DependentObjectsStillExist):
            raise
        return "; ".join(str(error.orig.diag.message_detail).splitlines())
    return None


def _applied(transaction: Transaction) -> set[str]:
    if not transaction.run("schema.exists").scalar():
        return set()
    return set(transaction.run("schema.applied").scalars())
