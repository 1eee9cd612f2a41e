"""Bringing the schema up to date: each migration once, and the views whenever they change."""

from bpm_tasks.digests import digest
from bpm_tasks.errors import UserError
from bpm_tasks.resources import SQL
from bpm_tasks.warehouse.database import Transaction, Warehouse


def migrate(warehouse: Warehouse) -> None:
    scripts = {path.name: path.read_text() for path in sorted(SQL.glob("migrations/*.sql"))}
    views = [path.read_text() for path in sorted(SQL.glob("views/*.sql"))]
    scripts[f"views-{digest(views)}"] = "\n".join(views)
    with warehouse.transaction() as transaction:
        if _applied(transaction) == scripts.keys():
            return
        transaction.lock("migrate")
        transaction.run("schema.create")
        applied = _applied(transaction)
        if unknown := [name for name in applied - scripts.keys() if name.endswith(".sql")]:
            raise UserError(
                f"A newer release has upgraded this warehouse ({max(unknown)}). Upgrade bpm too."
            )
        for name, script in scripts.items():
            if name not in applied:
                transaction.cursor().execute(script)
        transaction.run("schema.record", names=list(scripts))


def _applied(transaction: Transaction) -> set[str]:
    if not transaction.run("schema.exists").scalar():
        return set()
    return set(transaction.run("schema.applied").scalars())
