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


def install(environment, package):
    """Returns the content of each file that the package brings."""
    options = "--constraints", CHECKOUT / "requirements.txt", "--reinstall-package", "bpm-tasks"
    run(BIN / "uv", "pip", "install", "--quiet", "--python", environment, *options, package)
    (code,) = environment.glob("lib/*/site-packages/bpm_tasks")
    for folder in ("dags", "plugins", "sql"):
        assert list((code / "bundled" / folder).iterdir())
    files = [environment / "bin/bpm", *code.rglob("*.*")]
    return {file: file.read_bytes() for file in files if file.suffix != ".pyc"}


def borrow_bytecode(environment):
    """Compiling the libraries would take half of the demo's time. Python checks each file's age."""
    (ours,), (theirs,) = (each.glob("lib/*/site-packages") for each in (BIN.parent, environment))
    for compiled in ours.rglob("__pycache__"):
        if (there := theirs / compiled.relative_to(ours)).parent.exists() and not there.exists():
            there.symlink_to(compiled)


def assert_the_demo_runs(environment, folder):
    borrow_bytecode(environment)
    folder.mkdir()
    path = f"{os.environ['PATH']}:{BIN.parent / 'programs/bin'}"
    shown = run(environment / "bin/bpm", "demo", cwd=folder, env={**os.environ, "PATH": path})
    assert "Augmented BPM" in shown
    assert "simulated" in shown
    assert "Option dimmed uses least" in shown
    shutil.rmtree(folder)


@pytest.mark.server
@pytest.mark.slow
def test_the_demo_runs_from_a_wheel_and_from_git(environment, tmp_path):
    run(BIN / "uv", "build", "--quiet", "--out-dir", tmp_path, CHECKOUT)
    from_wheel = install(environment, *tmp_path.glob("*.whl"))
    assert_the_demo_runs(environment, tmp_path / "wheel")
    # The very same files need no second run. They differ if there is uncommitted work.
    if install(environment, f"git+{CHECKOUT.as_uri()}") != from_wheel:
        assert_the_demo_runs(environment, tmp_path / "git")
