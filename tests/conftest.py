import os
import shutil

import pytest

from bpm_tasks.lab.opened import open_lab
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.lab.tracking import MLFLOW_DEFAULTS
from tests.labs import TestLab, simulated_lab

# A developer's own servers must never receive test data.
for name in list(os.environ):
    if name.startswith(("BPM_", "MLFLOW_", "AIRFLOW", "AWS_")):
        del os.environ[name]
os.environ.update(MLFLOW_DEFAULTS, AWS_EC2_METADATA_DISABLED="true", AWS_DEFAULT_REGION="us-east-1")


@pytest.fixture(scope="session")
def empty_cluster(tmp_path_factory):
    lab = TestLab(tmp_path_factory.mktemp("empty"))
    with open_lab(lab.root) as opened:
        assert opened.warehouse
    return lab.root / "postgres"


@pytest.fixture
def new_lab(tmp_path, empty_cluster):
    """Makes empty labs. Copying a cluster is quicker than making one."""

    def make(name="lab"):
        lab = TestLab(tmp_path / name)
        shutil.copytree(empty_cluster, lab.root / "postgres")
        return lab

    yield make
    for cluster in tmp_path.glob("*/postgres"):
        shutil.rmtree(cluster)


@pytest.fixture
def lab(new_lab):
    return new_lab()


@pytest.fixture
def desk(lab):
    """A lab with one light logger, and its server kept up."""
    lab.append(office_table("room", [("1001", "desk")], None))
    with lab.open() as opened:
        assert opened.cluster
        yield lab


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A simulated office after `bpm run`. Tests that change anything take `trained`."""
    lab = simulated_lab(tmp_path_factory.mktemp("finished"))
    lab.first_run = lab.bpm("run")
    return lab


@pytest.fixture
def trained(finished, tmp_path):
    yield finished.copy(tmp_path / "trained")
    shutil.rmtree(tmp_path / "trained", ignore_errors=True)
