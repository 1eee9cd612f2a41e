import fcntl
import gc
import os
import pickle
import runpy
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

# A developer's own servers must never receive test data.
for name in list(os.environ):
    if name.startswith(("BPM_", "MLFLOW_", "AIRFLOW", "AWS_")):
        del os.environ[name]
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_DEFAULT_REGION="us-east-1")
# Tests run side by side, and idle threads of the numerical libraries would spin against each other.
for name in ("OMP", "OPENBLAS"):
    os.environ[f"{name}_NUM_THREADS"] = "1"
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
# Each of the many processes would compile the same source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME"] = "0.5"
os.environ["AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL"] = "600"
os.environ["PYTHONPATH"] = str(STARTUP := Path(__file__).with_name("startup"))
runpy.run_path(STARTUP / "sitecustomize.py")

from bpm_tasks.lab.scaffold import office_table  # noqa: E402
from bpm_tasks.lab.tracking import MLFLOW_DEFAULTS, tracking_uri  # noqa: E402
from tests.commands import import_ahead  # noqa: E402
from tests.labs import (  # noqa: E402
    TestLab,
    copy_folder,
    copy_of_shared,
    shrink_cluster,
    simulated_lab,
)
from tests.shared import SHARED  # noqa: E402

os.environ.update(MLFLOW_DEFAULTS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "once" in item.fixturenames:
            item.add_marker("server")
        # A file's tests share fixtures. An idle Airflow is busy too, so only one runs at a time.
        group = "airflow" if item.get_closest_marker("airflow") else item.path.stem
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{group}"))
    # The longest go first, so that no worker is left with them at the end.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(
        key=lambda item: (
            not item.get_closest_marker("airflow"),
            item.path not in slow_files,
            not item.get_closest_marker("server"),
        )
    )


def pytest_collection_finish(session):
    if not any(item.get_closest_marker("server") for item in session.items):
        import_ahead("bpm_tasks.exports")  # No command will open a lab, or train.
    gc.freeze()  # Or each full collection would search TensorFlow and MLflow for cycles.


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """`once(name, make)` gives `make(folder)`. It is made by whichever worker asks first."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent

    def once(name, make):
        with (shared / f"{name}.pickle").open("a+b") as kept:
            fcntl.flock(kept, fcntl.LOCK_EX)
            kept.seek(0)
            if not (made := kept.read()):
                kept.write(made := pickle.dumps(make(tmp_path_factory.mktemp(name))))
        return pickle.loads(made)

    return once


@pytest.fixture(scope="session")
def empty_cluster(once):
    def make(folder):
        with TestLab(folder).open() as lab:
            assert lab.warehouse
            assert tracking_uri(lab)
        shrink_cluster(folder)
        return folder / "postgres"

    return once("empty", make)


@pytest.fixture
def new_lab(tmp_path, empty_cluster):
    """Makes empty labs. Copying a cluster is quicker than making one."""

    def make(name="lab", keep_server_up=True):
        lab = TestLab(tmp_path / name)
        copy_folder(empty_cluster, lab.root / "postgres")
        return servers.enter_context(lab.server_kept_up()) if keep_server_up else lab

    with ExitStack() as servers:
        yield make
    for cluster in tmp_path.glob("*/postgres"):
        shutil.rmtree(cluster)


@pytest.fixture
def lab(new_lab):
    return new_lab()


@pytest.fixture
def desk(lab):
    """A lab with one light logger."""
    lab.append(office_table("room", [("1001", "desk")], None))
    return lab


@pytest.fixture(scope="session")
def finished_original(once):
    """A simulated office after `bpm run`. It is never opened, so that it can be copied."""

    def make(folder):
        lab = simulated_lab(folder)
        lab.first_run = lab.bpm("run", fresh=True)
        shrink_cluster(folder)
        return lab

    return once("finished", make)


@pytest.fixture(scope="session")
def finished(finished_original, tmp_path_factory):
    """That lab, for tests that change nothing."""
    with finished_original.copy(tmp_path_factory.mktemp("read") / "lab").server_kept_up() as lab:
        yield lab


@pytest.fixture(scope="session")
def trained_original(once):
    """The same office with three small networks, for tests of all that goes on around them."""

    def make(folder):
        lab = simulated_lab(folder)
        lab.set_method("")
        lab.bpm("run")
        shrink_cluster(folder)
        return lab

    return once("trained", make)


@pytest.fixture
def stopped(trained_original, tmp_path):
    """A copy of that lab, with its server down."""
    yield trained_original.copy(tmp_path / "trained")
    shutil.rmtree(tmp_path / "trained", ignore_errors=True)


@pytest.fixture
def trained(stopped):
    """A copy of that lab, for a test to change."""
    with stopped.server_kept_up():
        yield stopped


@pytest.fixture(scope="session")
def mons_original(once):
    def make(folder):
        lab = copy_of_shared(SHARED / "labs/mons", folder / "mons")
        lab.run()
        shrink_cluster(lab.root)
        return lab

    return once("mons", make)


@pytest.fixture
def mons(mons_original, tmp_path):
    """A real office after `bpm run`."""
    with mons_original.copy(tmp_path / "mons").server_kept_up() as lab:
        yield lab
