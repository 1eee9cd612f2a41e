"""Airflow's command line, with the libraries that our tasks need imported first.

Airflow forks each task from the process that runs tasks. Whatever that process has imported, a task
gets for nothing; otherwise each would spend seconds on the same imports. TensorFlow is left out,
because it hangs in a forked process.
"""

import runpy
from importlib import import_module

TASK_LIBRARIES = (
    "fsspec",
    "jinja2",
    "matplotlib.backends.backend_agg",
    "matplotlib.figure",
    "mlflow.pyfunc",
    "mlflow.store.model_registry.sqlalchemy_store",
    "mlflow.store.tracking.sqlalchemy_store",
    "pandas",
    "pyarrow.compute",
    "sklearn.linear_model",
)

if __name__ == "__main__":
    for library in TASK_LIBRARIES:
        import_module(library)
    runpy.run_module("airflow", run_name="__main__", alter_sys=True)
