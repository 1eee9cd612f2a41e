import io
import os

import mlflow.pyfunc
import pandas as pd
import pytest
import requests

from bpm_tasks.lab.services import processes
from bpm_tasks.lab.tracking import mlflow_client
from tests.commands import BIN
from tests.processes import free_port
from tests.servers import await_port

CONTEXTS = pd.DataFrame(
    {
        "occupied": [True, False, False],
        "leave": ["none", "short", "long"],
        "outdoor": ["dark", None, "bright"],
        "work_area_lux": [40.0, 300.0, 900.0],
    }
)


@pytest.fixture(scope="module")
def expected(finished, tmp_path_factory):
    file = tmp_path_factory.mktemp("contexts") / "contexts.csv"
    CONTEXTS.to_csv(file, index=False)
    return pd.read_csv(io.StringIO(finished.bpm("predict", "room", file).stdout))[
        "p_light_on"
    ].tolist()


@pytest.fixture(scope="module")
def model(finished):
    with finished.open() as lab, mlflow_client(lab) as client:
        version = client.get_model_version_by_alias("bpm-room", "augmented")
    return mlflow.pyfunc.load_model(version.source)


@pytest.mark.parametrize(
    "contexts",
    [
        CONTEXTS.astype({"occupied": int, "work_area_lux": int}),
        CONTEXTS.astype({"occupied": float, "work_area_lux": "float32", "leave": "category"}),
        CONTEXTS.assign(leave=["None", "SHORT", "Long"], outdoor=["Dark", float("nan"), "BRIGHT"]),
        CONTEXTS.convert_dtypes().set_axis([7, 7, 3]),
    ],
)
def test_the_model_takes_ordinary_columns(model, expected, contexts):
    predicted = model.predict(contexts)
    assert predicted["p_light_on"].tolist() == pytest.approx(expected)
    assert predicted.equals(model.get_raw_model().predict(contexts))
    assert predicted.index.equals(contexts.index)


@pytest.mark.parametrize(("column", "value"), [("work_area_lux", -3), ("outdoor", "foggy")])
def test_the_model_refuses_by_name(model, column, value):
    with pytest.raises(ValueError, match=f"{column} is '{value}'"):
        model.predict(CONTEXTS.assign(**{column: value}))


def test_one_context_from_flags(finished, expected):
    shown = finished.bpm("predict", "room", "--lux", 300, "--leave", "short").stdout
    assert float(shown.split(",")[-1]) == pytest.approx(expected[1])
    said = finished.bpm("predict", "room", "--lux", 3, "--outdoor", "foggy", ok=False).stderr
    assert said.startswith("Error: outdoor is 'foggy'")


def test_the_registry_says_what_a_model_is_takes_and_scored(finished):
    with finished.open() as lab, mlflow_client(lab) as client:
        assert "`work_area_lux`" in client.get_registered_model("bpm-room").description
        described = client.get_model_version("bpm-room", "1").description
    assert (
        f"Brier score is {finished.status()['offices']['room']['updated'][0]['brier']:.3f}"
        in described
    )


def test_a_served_model_gives_the_numbers_of_predict(finished, expected, tmp_path):
    port = free_port()
    serve = f"mlflow models serve -m models:/bpm-room@augmented --env-manager local -p {port}"
    words = [str(BIN / "bpm"), "exec", "--lab", str(finished.root), *serve.split()]
    server = processes.start(words, os.environ, tmp_path / "serve.log")
    try:
        await_port(port, 90)

        def ask(contexts):
            body = f'{{"dataframe_records": {contexts.to_json(orient="records")}}}'
            headers = {"Content-Type": "application/json"}
            return requests.post(f"http://127.0.0.1:{port}/invocations", body, headers=headers)

        for contexts in (CONTEXTS, CONTEXTS.astype({"occupied": int, "work_area_lux": int})):
            answered = ask(contexts).json()["predictions"]
            assert [row["p_light_on"] for row in answered] == pytest.approx(expected)
        refused = ask(CONTEXTS.assign(work_area_lux=-3))
        assert (refused.status_code, "work_area_lux is" in refused.text) == (400, True)
    finally:
        processes.stop([server])
