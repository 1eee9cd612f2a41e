import os
import shutil
import stat
import sys

import pytest

from tests.commands import bpm
from tests.labs import TestLab, u12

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


def test_a_backup_follows_our_linked_folders_keeps_modes_and_names_what_it_lacks(desk, tmp_path):
    for name in ("archive", "mlflow", "photos"):
        (tmp_path / "disk" / name).mkdir(parents=True)
        (desk.root / name).symlink_to(tmp_path / "disk" / name)
    (desk.root / "mlflow/model").write_text("weights")
    desk.edit("date_order", f'sources = ["inbox", "{tmp_path}/disk/photos"]\ndate_order')
    desk.edit("loggers =", 'experiment = "../ive.csv"\nloggers =')
    (desk.root / ".env").touch()
    desk.drop("a.csv", u12([1, 2]))
    modes = {".": 0o750, ".env": 0o600, "inbox": 0o700, "inbox/a.csv": 0o640, "lab.toml": 0o644}
    for name, mode in modes.items():
        (desk.root / name).chmod(mode)
    desk.ingest()
    desk.bpm("sql", "SELECT 1")  # Its role must not get in the way of a restore.
    desk.bpm("backup", desk.root / "monday")
    shown = desk.bpm("backup", desk.root / "tuesday.zip").stdout
    for lacking in ("the source /", "the experiment ../ive.csv", "monday, an", "photos, a link"):
        assert f"Left out: {lacking}" in shown

    bpm("restore", desk.root / "tuesday.zip", restored := tmp_path / "restored")
    assert {name: stat.S_IMODE((restored / name).stat().st_mode) for name in modes} == modes
    assert len(list(restored.glob("archive/*.zst"))) == 1
    assert (restored / "mlflow/model").read_text() == "weights"
    assert not (restored / "monday").exists()


@pytest.mark.skipif(os.geteuid() == 0, reason="root may look anywhere")
def test_a_folder_that_cannot_be_entered_stops_a_backup_and_is_named(desk, tmp_path, request):
    closed = desk.drop("closed/lab.toml", "").parent
    closed.chmod(0o600)
    request.addfinalizer(lambda: closed.chmod(0o700))
    said = f"{closed}/lab.toml: Permission denied"
    assert said in desk.bpm("backup", tmp_path / "lab.zip", ok=False).stderr
    assert not (tmp_path / "lab.zip").exists()
    assert said in bpm("status", "--lab", closed, ok=False).stderr
