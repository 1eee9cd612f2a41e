import io
import subprocess
import sys

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

from bpm_tasks.lab.tracking import mlflow_client

# `bpm`, as it would be with one more factor in the declaration and no other change.
WITH_BLINDS = """
from bpm_tasks.method import factors
blinds = factors.Factor("blinds", "Blinds", "`up` or `down`", ("up", "down"), optional=True)
factors.FACTORS = factors.Factors((*factors.FACTORS.conditions, blinds))
from bpm_tasks.cli import main
main()
"""


def test_one_more_factor_is_trained_registered_and_predicted_beside_a_holder_without_it(trained):
    def bpm(*words):
        command = [sys.executable, "-c", WITH_BLINDS, *words]
        return subprocess.check_output(command, cwd=trained.root, text=True)

    experiment = pd.read_csv(trained.root / "ive.csv")
    blinds = np.where(experiment["sequence"] % 2, "down", "up")
    lit = experiment["light_on"].where(experiment["occupied"] == 0, blinds == "down").astype(int)
    experiment.assign(blinds=blinds, light_on=lit).to_csv(trained.root / "ive.csv", index=False)
    contexts = pd.DataFrame(
        {"occupied": 1, "leave": "none", "blinds": ["down", "up", None], "work_area_lux": 500}
    )
    contexts["light_before"] = False
    contexts.to_csv(trained.root / "contexts.csv", index=False)
    holder = trained.alias()
    trained.append("[method]\nratios = [0.5, 1]\n")

    bpm("run")

    room = trained.status()["offices"]["room"]
    assert (trained.alias(), room["problem"]) == (holder, None)
    assert "The best challenger" in room["reason"]
    r2 = {each["factor"]: each["r2"] for each in room["ranking"]["factors"]}
    assert r2["blinds"] > 0.1 > r2["outdoor"]
    shown = bpm("predict", "room", "contexts.csv", "--alpha", "1")
    predicted = pd.read_csv(io.StringIO(shown))["p_light_on"].tolist()
    assert predicted[0] > 0.8 > predicted[2] > 0.2 > predicted[1]
    with trained.open() as lab, mlflow_client(lab) as client:
        old, new = (client.get_model_version("bpm-room", str(each)) for each in (holder, 14))
    assert "`blinds`: `up` or `down`" in new.description
    old, new = (mlflow.pyfunc.load_model(version.source) for version in (old, new))
    assert "blinds" in new.metadata.get_input_schema().optional_input_names()
    assert new.predict(contexts)["p_light_on"].tolist() == pytest.approx(predicted)
    assert old.predict(contexts)["p_light_on"].nunique() == 1
