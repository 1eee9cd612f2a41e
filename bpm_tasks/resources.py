"""Where the files that ship with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's top-level folders inside the package.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DATA = _PACKAGE / "data"
DAGS = _ROOT / "dags"
PLUGINS = _ROOT / "plugins"
SQL = _ROOT / "sql"
