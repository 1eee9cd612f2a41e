"""Where the files that ship with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the checkout's top-level folders inside the package.
_ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

DATA = PACKAGE / "data"
DAGS = _ROOT / "dags"
PLUGINS = _ROOT / "plugins"
SQL = _ROOT / "sql"
