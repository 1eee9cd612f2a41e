import subprocess
import sys

from bpm_tasks.lab.tracking import mlflow_client
from tests.processes import eventually

SHORT_PAPER = """[method]
preset = "paper"
hidden_units = 16
ratios = [0.2, 0.8]
initial_epochs = 500
epochs = 2000
ranking_epochs = 100
"""


def test_the_ranking_is_on_the_parent_run(finished):
    with finished.open() as lab, mlflow_client(lab) as client:
        run = client.get_run(finished.value("SELECT DISTINCT parent_run_id FROM bpm.versions"))
    assert run.data.metrics["ranking/occupied"] > run.data.metrics["ranking/outdoor"]
    assert "cannot be told apart" in run.data.tags["ranking/note"]


def test_the_paper_preset_resumes_after_a_kill(trained):
    trained.append(SHORT_PAPER)
    script = "from bpm_tasks.method.network import epochs; epochs.CHECKPOINT_EVERY_S = 0\n"
    script += "from bpm_tasks.cli import main; main()"
    with trained.open() as lab:
        assert lab.warehouse
        with subprocess.Popen([sys.executable, "-c", script, "run"], cwd=trained.root) as run:
            eventually(lambda: trained.value("SELECT count(*) FROM bpm.checkpoints"), 120)
            run.kill()
        assert trained.value("SELECT count(*) FROM bpm.versions") == 12
        trained.bpm("run")
        assert trained.value("SELECT count(*) FROM bpm.versions") == 14
        assert trained.value("SELECT count(*) FROM bpm.checkpoints") == 0
