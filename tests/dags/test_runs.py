import os
import subprocess

from bpm_tasks.services.airflow_config import airflow_environment

from tests.labs import BIN, copy_of_shared
from tests.shared import SHARED, needs_shared


@needs_shared
def test_the_dags_promote_the_same_ratio_as_the_command(tmp_path):
    by_hand, by_airflow = (copy_of_shared(SHARED / "labs/mons", tmp_path / name) for name in "ab")
    by_hand.run()
    with by_airflow.open() as lab:
        environment = {**os.environ, **airflow_environment(lab)}
        for words in ("db migrate", "dags test bpm_ingest", "dags test bpm_augment"):
            subprocess.run([BIN / "airflow", *words.split()], env=environment, check=True)
    assert by_airflow.status()["offices"]["mons"]["augmented"]
    assert by_airflow.status() == by_hand.status()
