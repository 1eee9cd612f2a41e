import inspect
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import nbclient
import nbformat
import pandas as pd
import pytest

import bpm_tasks
from bpm_tasks.exports import Export
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.pipeline.arguments import ratios
from tests.labs import u12

NOTEBOOK = Path(__file__).resolve().parents[2] / "docs/example.ipynb"
ENTRY = {"occupied": True, "leave": "none", "work_area_lux": 300, "light_before": False}


@pytest.fixture
def api(finished):
    with bpm_tasks.open_lab(finished.root) as lab:
        yield lab


@pytest.mark.parametrize("public", [bpm_tasks.OpenLab, Export])
def test_each_methods_signature_can_be_inspected(public):
    methods = [each for _, each in inspect.getmembers(public, inspect.isfunction)]
    assert any("pd.DataFrame" in str(signature) for signature in [*map(inspect.signature, methods)])


def test_importing_it_costs_nothing():
    script = "import sys, bpm_tasks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "sqlalchemy"} & set(loaded)


def test_readings_are_the_views_and_a_last_day_counts_whole(finished, api):
    frame = api.readings("room", since="2016-10-03", until=date(2016, 10, 4))
    query = """
        SELECT place, quantity, serial, observed_at, value FROM readings
        WHERE observed_at >= '2016-10-03' AND observed_at < '2016-10-05' ORDER BY 1, 2, 3, 4
    """
    assert list(frame.itertuples(index=False, name=None)) == finished.rows(query) != []
    assert str(frame["observed_at"].dt.tz) == "America/Chicago"
    hour = api.readings(
        "room", "2016-10-03 12:00", datetime(2016, 10, 3, 13), place="desk", quantity="illuminance"
    )
    assert len(hour) == 120
    assert list(api.readings("room", since="2030-01-01")) == list(frame)


def test_readings_are_in_order_where_a_download_fills_anothers_gaps(desk):
    desk.drop("a.csv", u12([1, 3, 5], datetime(2016, 10, 20, 12), step_s=60))
    desk.drop("b.csv", u12([2, 4], datetime(2016, 10, 20, 12, 0, 30), step_s=60))
    with bpm_tasks.open_lab(desk.root) as lab:
        lab.ingest()
        assert lab.readings("room")["value"].tolist() == desk.values()
        desk.edit("offices.room", "offices.hall")
        assert lab.offices == ["hall"]


def test_events_scores_curves_and_predictions_agree_with_the_account(api):
    room, events, scores = api.account("room"), api.events("room"), api.scores("room")
    assert (len(events), events["scored"].sum()) == (room.events, room.scored_events)
    assert scores.set_index("model")["brier"]["the augmented BPM"] == room.augmented.brier
    curves = api.curves("room", lux=[300]).query("occupied and factor == ''")
    assert curves["model"].value_counts()["updated"] == 11
    for alpha, query in ((None, "model == 'augmented'"), (0, "model == 'updated' and alpha == 0")):
        predicted = api.predict("room", ENTRY, alpha=alpha)["p_light_on"]
        assert predicted.tolist() == pytest.approx(curves.query(query)["p_light_on"].tolist())
    contexts = pd.DataFrame([ENTRY] * 2, index=["a", "b"])
    assert list(api.predict("room", contexts).index) == ["a", "b"]
    assert "p_light_on" not in contexts


def test_errors_name_arguments_where_the_commands_name_flags(finished, api, tmp_path):
    (dark := tmp_path / "dark.txt").write_text("0\n" * 8760)
    for call, cause in (
        (lambda: api.simulate("room", dark, watts=-1), "`watts=` is -1"),
        (lambda: api.readings("room", since="3/10/16"), "`since=` is '3/10/16'"),
        (lambda: api.readings("room", place="roof"), "`place=` is 'roof'"),
        (lambda: api.simulate("room", dark, 1, daylight_factor=0.02), "such as 2%"),
        (lambda: api.study(tmp_path / "gone.toml"), "No such file"),
        (lambda: api.curves("room", lux=[]), "`lux=`"),
        (lambda: api.run(ratios=["a"]), "not numbers"),
        (lambda: api.promote("room"), "`alpha=`"),
        (lambda: api.events("hall"), "no office 'hall'"),
        (lambda: api.predict("room", {"occupied": True}), "column leave is missing"),
        (lambda: bpm_tasks.open_lab(tmp_path), "with `lab=`"),
    ):
        with pytest.raises(bpm_tasks.UserError, match=cause):
            call()
    words = "--daylight", dark, "--watts", -1, "--out", tmp_path
    assert "--watts is -1" in finished.bpm("simulate", "room", *words, ok=False).stderr


def test_predicting_and_simulating_follow_mlflows_alias_and_change_nothing(trained, tmp_path):
    def registry():
        versions = client.search_model_versions()
        return repr(versions), trained.alias(), trained.work_done()

    (dark := tmp_path / "dark.txt").write_text("0\n" * 8760)
    with trained.open() as opened, mlflow_client(opened) as client:
        client.delete_model_version("bpm-room", str(trained.alias()))
        client.set_registered_model_alias("bpm-room", "augmented", "1")
        before = registry()
        with bpm_tasks.open_lab(trained.root) as lab:
            assert lab.predict("room", ENTRY).equals(lab.predict("room", ENTRY, alpha=0))
            assert lab.simulate("room", dark, 100, years=2).summary["model"]["alpha"] == 0
        assert registry() == before


@pytest.mark.parametrize(
    "typed", ["0.85, 0.95", "[0.85, 0.95]", "0.85,0.95", ".85 .95", [0.85, 0.95]]
)
def test_ratios_are_read_however_they_are_typed(typed):
    assert ratios(typed) == (0.85, 0.95)


@pytest.mark.parametrize("typed", ["0,85", "0,1", "high"])
def test_unclear_ratios_are_refused(typed):
    with pytest.raises(bpm_tasks.UserError, match="Write them as"):
        ratios(typed)


def test_the_example_notebook_runs(finished, monkeypatch, tmp_path):
    monkeypatch.setenv("BPM_LAB", str(finished.root))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbclient.execute(nbformat.read(NOTEBOOK, as_version=4), cwd=tmp_path)
    shown = {cell.id: str(cell.get("outputs")) for cell in notebook.cells}
    assert "Holder(version=" in shown["open"]
    assert "p_light_on" in shown["predict"]
