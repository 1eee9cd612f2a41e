import shutil
import sys

from tests.commands import bpm
from tests.labs import TestLab

LOOK_UP = "import mlflow.pyfunc; mlflow.pyfunc.load_model('models:/bpm-room@augmented')"


def test_a_restored_lab_is_the_same_and_its_models_load(stopped, tmp_path):
    before = stopped.contents(), stopped.status(), stopped.work_done(), stopped.alias()
    stopped.bpm("backup", stopped.root / "lab.zip")
    backup = (stopped.root / "lab.zip").rename(tmp_path / "lab.zip")
    assert backup.stat().st_mode & 0o077 == 0
    assert "exists" in stopped.bpm("backup", backup, ok=False).stderr
    assert "not empty" in bpm("restore", backup, stopped.root, ok=False).stderr
    shutil.rmtree(stopped.root)

    bpm("restore", backup, tmp_path / "elsewhere")
    restored = TestLab(tmp_path / "elsewhere")
    assert (restored.root / "archive").stat().st_mode & 0o077 == 0
    restored.bpm("exec", sys.executable, "-c", LOOK_UP)
    restored.run()
    assert (
        restored.contents(),
        restored.status(),
        restored.work_done(),
        restored.alias(),
    ) == before

    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:500_000])
    assert "damaged" in bpm("restore", tmp_path / "cut.zip", tmp_path / "cut", ok=False).stderr
    assert not (tmp_path / "cut").exists()
