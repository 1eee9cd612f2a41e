"""The product as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.commands import BIN

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(BIN / "uv", "venv", "--quiet", "--python", BIN / "python", folder)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.server
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_package(environment, tmp_path, origin):
    if origin == "wheel":
        run(BIN / "uv", "build", "--quiet", "--out-dir", tmp_path / "dist", CHECKOUT)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        package = f"git+{CHECKOUT.as_uri()}"
    options = "--constraints", CHECKOUT / "requirements.txt", "--reinstall-package", "bpm-tasks"
    run(BIN / "uv", "pip", "install", "--quiet", "--python", environment, *options, package)
    (site,) = environment.glob("lib/*/site-packages")
    for folder in ("dags", "plugins", "sql"):
        assert list((site / "bpm_tasks/bundled" / folder).iterdir())

    path = f"{os.environ['PATH']}:{BIN.parent / 'programs/bin'}"
    shown = run(environment / "bin/bpm", "demo", cwd=tmp_path, env={**os.environ, "PATH": path})
    assert "Augmented BPM" in shown
    assert "simulated" in shown
    shutil.rmtree(tmp_path)
