"""MLflow's own database: making it, upgrading it with MLflow, and following a moved lab."""

import logging
from importlib.metadata import version

from sqlalchemy import NullPool, create_engine

from bpm_tasks._util import progress
from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.output import OutputFolder
from bpm_tasks.lab.warehouse.database import Transaction


def migrate_registry(url: str) -> None:
    """MLflow does this itself only if a table is missing, and otherwise refuses an older schema."""
    engine, installed = create_engine(url, poolclass=NullPool), version("mlflow")
    with engine.begin() as connection:
        transaction = Transaction(connection)
        transaction.lock("migrate the registry")
        last = transaction.run("mlflow.last_version").scalar()
        if last == installed:
            return
        progress.report("Setting up the registry")
        from alembic.util import CommandError
        from mlflow.store.db.utils import _initialize_tables, _is_empty_database, _upgrade_db

        logging.getLogger("alembic").setLevel(logging.ERROR)
        try:
            if _is_empty_database(engine):
                _initialize_tables(engine)
            else:
                _upgrade_db(engine)
        except CommandError:
            raise UserError(
                f"A newer MLflow ({last or 'of unknown version'}) has upgraded this registry, and "
                f"{installed} cannot open it. Upgrade: pip install --upgrade mlflow"
            ) from None
        transaction.run("mlflow.set_last_version", version=installed)


def follow_the_lab(url: str, artifacts: OutputFolder) -> None:
    """MLflow keeps absolute paths, so a moved or copied lab would use the old folder's files."""
    here = f"{artifacts.root.as_uri()}/"
    before = artifacts.read("location").decode() if artifacts.has("location") else None
    if before != here:
        with create_engine(url, poolclass=NullPool).begin() as connection:
            transaction = Transaction(connection)
            before = before or transaction.run("mlflow.location").scalar() or here
            transaction.run("mlflow.relocate", old=before, new=here)
        artifacts.write("location", here.encode())
