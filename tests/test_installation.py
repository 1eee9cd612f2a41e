"""The product as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.labs import BIN

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_package(tmp_path, origin):
    if origin == "wheel":
        run(BIN / "uv", "build", "--quiet", "--out-dir", tmp_path / "dist", CHECKOUT)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        package = f"git+{CHECKOUT.as_uri()}"
    run(BIN / "uv", "venv", "--quiet", "--python", BIN / "python", tmp_path / "env")
    pins = "--constraints", CHECKOUT / "requirements.txt"
    run(BIN / "uv", "pip", "install", "--quiet", "--python", tmp_path / "env", *pins, package)
    (site,) = (tmp_path / "env").glob("lib/*/site-packages")
    for folder in ("dags", "plugins", "sql"):
        assert list((site / "bpm_tasks/bundled" / folder).iterdir())

    path = f"{os.environ['PATH']}:{BIN.parent / 'programs/bin'}"
    shown = run(tmp_path / "env/bin/bpm", "demo", cwd=tmp_path, env={**os.environ, "PATH": path})
    assert "Augmented BPM" in shown
    assert "simulated" in shown
    shutil.rmtree(tmp_path)
