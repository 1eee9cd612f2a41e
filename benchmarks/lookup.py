"""The augmented BPM from the registry, against the same network in Keras."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import mlflow
import numpy as np
from mlflow.models import validate_schema

from benchmarks.timing import COMPARISON, Rows, faster, medians, seconds
from bpm_tasks.lab.services import processes
from bpm_tasks.lab.services.components import command
from bpm_tasks.lab.services.deployment import USER, Deployment
from bpm_tasks.lab.tracking import mlflow_client, tracking_uri
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.factors import FACTORS
from bpm_tasks.method.network.ann import build_ann
from bpm_tasks.models.lookup import chosen_model
from bpm_tasks.models.office_run import OfficeRun
from tests.labs import simulated_lab
from tests.processes import free_port
from tests.servers import await_port

COLD = """import mlflow.pyfunc, numpy, pandas
mlflow.pyfunc.load_model("models:/{}@augmented").predict({})"""
OURS = COLD.format(
    "bpm-room", "pandas.DataFrame([dict(occupied=1, leave='none', work_area_lux=90)])"
)
KERAS = COLD.format("keras", "numpy.zeros((1, {}), 'float32')")
MLFLOW_ALONE = "import mlflow.pyfunc; mlflow.MlflowClient().get_registered_model('keras')"


def measure(scratch: Path) -> Rows:
    lab = simulated_lab(scratch / "lab")
    lab.run()
    with lab.open() as opened, mlflow_client(opened) as client:
        run = OfficeRun(opened, "room")
        network = run.models.network(chosen_model(run, alpha=1))
        keras = build_ann(network.weights)
        mlflow.keras.save_model(keras, str(scratch / "keras"), pip_requirements=["keras"])
        client.create_registered_model("keras")
        client.create_model_version("keras", (scratch / "keras").as_uri())
        client.set_registered_model_alias("keras", "augmented", "1")
        port, database = free_port(), tracking_uri(opened)
        deployment = Deployment.on_loopback(opened, 0, port)
        words, environment = command(deployment, "mlflow")
        login = {"MLFLOW_TRACKING_USERNAME": USER, "MLFLOW_TRACKING_PASSWORD": deployment.password}
        scripts = OURS, KERAS.format(len(network.weights[0])), MLFLOW_ALONE
        server = processes.start(words, environment, scratch / "mlflow.log")
        yield from COMPARISON
        try:
            await_port(port)
            for way, uri in (
                ("MLflow's server", f"http://127.0.0.1:{port}"),
                ("`bpm exec`", database),
            ):
                told = {**login, "MLFLOW_TRACKING_URI": uri}
                colds = (partial(_cold_s, script, told) for script in scripts)
                ours_s, keras_s, alone_s = medians(*colds, repeats=3)
                job = f"A cold load by alias and one prediction, through {way}"
                yield faster(f"{job} (MLflow alone takes {alone_s:.2g} s)", ours_s, keras_s, 3)
        finally:
            processes.stop([server])
        model = mlflow.pyfunc.load_model(client.get_model_version("bpm-room", "11").source)

    rng = np.random.default_rng(23)
    contexts = Contexts.at_random(FACTORS, rng.lognormal(5, 1.5, 1_000_000), rng)
    table, encoded = contexts.to_frame(), network.encoding.encode(contexts).astype(np.float32)
    sizes = 2048, 8192, 32_768, 131_072
    trials = (partial(seconds, partial(keras.predict, encoded, size, verbose=0)) for size in sizes)
    ours = (partial(seconds, partial(way.predict, table)) for way in (model, model.get_raw_model()))
    alone = partial(seconds, partial(validate_schema, table, model.metadata.get_input_schema()))
    checked_s, raw_s, alone_s, *keras_s = medians(*ours, alone, *trials, repeats=3)
    job = f"Predict a million rows, by `predict` (MLflow's check alone takes {alone_s:.2g} s)"
    yield faster(job, checked_s, min(keras_s), 2)
    yield faster("The same, by `get_raw_model().predict`", raw_s, min(keras_s), 2)


def _cold_s(script: str, told: dict[str, str]) -> float:
    words, environment = (sys.executable, "-c", script), {**os.environ, **told}
    return seconds(lambda: subprocess.run(words, env=environment, check=True, capture_output=True))
