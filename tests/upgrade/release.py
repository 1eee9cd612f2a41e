"""The code of release 0.1.0, from git."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

RELEASE = "6ec0cf1"
CHECKOUT = Path(__file__).resolve().parents[2]


def unpack_release(folder):
    packed = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    assert packed.returncode == 0, f"This needs the commit {RELEASE}: git fetch --unshallow"
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as files:
        files.extractall(folder)


def released_bpm(folder):
    """The first words of a command that runs its `bpm`. Its child processes get its code too."""
    unpack_release(folder)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "bpm_tasks"]
