"""Airflow's command line, with all that our tasks need imported first.

Airflow forks each task from the process that runs tasks. Whatever that process has imported, a task
gets for nothing; otherwise each would spend seconds on the same imports. TensorFlow is left out,
because it hangs in a forked process.
"""

import pkgutil
import runpy
from importlib import import_module

from bpm_tasks._util.resources import PACKAGE

_OUR_PACKAGES = ("lab", "models", "pipeline", "reporting", "sensors")
# What our modules and their libraries import only at first use.
_LIBRARIES = (
    "fsspec.implementations.local",
    "mlflow.store.model_registry.sqlalchemy_store",
    "mlflow.store.tracking.sqlalchemy_store",
    "hmmlearn.hmm",
    "sqlalchemy.dialects.postgresql",
)


def task_modules() -> list[str]:
    ours = (
        module.name
        for package in _OUR_PACKAGES
        for module in pkgutil.walk_packages([str(PACKAGE / package)], f"bpm_tasks.{package}.")
    )
    return [*_LIBRARIES, *(name for name in ours if not name.endswith(".mlflow_app"))]


if __name__ == "__main__":
    for name in (*task_modules(), "airflow.providers.standard.decorators.python"):
        import_module(name)
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)
