import pytest
from alembic import command
from mlflow.store.db import utils
from sqlalchemy import NullPool, create_engine, text

from bpm_tasks._util.errors import UserError
from bpm_tasks.lab.tracking import tracking_uri


def test_the_registry_is_migrated_when_mlflow_is_upgraded_and_refused_when_it_is_newer(lab):
    def open_registry():
        with lab.open() as opened:
            return tracking_uri(opened)

    engine = create_engine(open_registry(), poolclass=NullPool)
    with engine.begin() as connection:
        config = utils._get_alembic_config("")
        config.attributes["connection"] = connection
        command.downgrade(config, "-1")
        connection.execute(text("UPDATE bpm_migrated_by SET version = '3.0.0'"))
    assert utils._get_schema_version(engine) != utils._get_latest_schema_revision()
    open_registry()
    utils._verify_schema(engine)

    with engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = 'future'"))
        connection.execute(text("UPDATE bpm_migrated_by SET version = '3.99.0'"))
    with pytest.raises(UserError, match=r"newer MLflow \(3.99.0\)"):
        open_registry()
