"""Work that libraries do once in a process, done ahead of the commands that are forked from it."""

import psycopg2.extras  # noqa: F401
from mlflow.utils.requirements_utils import warn_dependency_requirement_mismatches

warn_dependency_requirement_mismatches(["numpy"])  # It lists the files of every installed package.
