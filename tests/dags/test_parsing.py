import json
import os
import subprocess
import sys

from bpm_tasks.resources import DAGS, PLUGINS

PARSE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from airflow.models.serialized_dag import SerializedDagModel
from airflow.serialization.serialized_objects import DagSerialization

before = set(sys.modules)
sys.path += sys.argv[1:]
import bpm_lab
bag = DagBag(sys.argv[1])
imported = sorted(set(sys.modules) - before)
stored = {name: DagSerialization.to_dict(dag) for name, dag in bag.dags.items()}
versions = {name: SerializedDagModel.hash(dag) for name, dag in stored.items()}
docs = all("If " in dag.doc_md for dag in bag.dags.values())
print(json.dumps([bag.import_errors, versions, imported, docs]))
"""


def parse(lab):
    environment = {
        **os.environ,
        "BPM_LAB": str(lab.root),
        "AIRFLOW_HOME": str(lab.root / "airflow"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }
    shown = subprocess.check_output([sys.executable, "-c", PARSE, DAGS, PLUGINS], env=environment)
    return json.loads(shown.splitlines()[-1])


def test_the_dags_parse_lightly_and_twice_to_the_same_version(desk):
    errors, versions, imported, have_runbooks = parse(desk)
    assert errors == {}
    assert sorted(versions) == ["bpm_augment", "bpm_housekeeping", "bpm_ingest"]
    assert not {"pandas", "numpy", "mlflow", "tensorflow"} & set(imported)
    assert have_runbooks
    assert parse(desk)[1] == versions


def test_a_mistake_in_the_settings_does_not_make_the_dags_vanish(lab):
    lab.append("[broken")
    assert len(parse(lab)[1]) == 3


def test_the_package_never_imports_airflow():
    for file in (DAGS.parent / "bpm_tasks").rglob("*.py"):
        assert "import airflow" not in file.read_text()
        assert "from airflow" not in file.read_text()
