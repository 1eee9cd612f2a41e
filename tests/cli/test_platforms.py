"""Systems on which a lab cannot run, simulated by taking away what they lack."""

import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from bpm_tasks._util.errors import UserError
from bpm_tasks._util.resources import PACKAGE
from tests.labs import TestLab, u12

ON_WINDOWS = """
import sys, pyarrow.compute, pydantic, python_calamine, sqlalchemy, zoneinfo
from bpm_tasks.cli import main
sys.platform = "win32"
sys.modules.update(dict.fromkeys(["fcntl", "pwd"]))
main()
"""


def test_on_windows_read_works_and_a_lab_gets_one_line(tmp_path):
    def bpm(*words):
        command = [sys.executable, "-c", ON_WINDOWS, *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "illuminance" in bpm("read", TestLab(tmp_path).drop("a.csv", u12([1, 2]))).stdout
    for command in ("ingest", "up"):
        (line,) = bpm(command).stderr.splitlines()
        assert "use WSL 2, or Compose" in line


def test_an_intel_mac_is_asked_for_no_tensorflow_and_training_says_what_to_use(monkeypatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    for needed in map(Requirement, project["dependencies"]):
        assert "tensorflow" not in needed.name or not needed.marker.evaluate(mac)
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    with pytest.raises(UserError, match="Intel Macs have none: use Compose"):
        runpy.run_path(PACKAGE / "method/network/backend.py")
