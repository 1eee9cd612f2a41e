import subprocess
import sys
from datetime import date
from unittest.mock import patch

import pytest
from mlflow import MlflowClient

from bpm_tasks.demo.habits import follows_experiment, follows_lightswitch
from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.tracking import mlflow_client
from bpm_tasks.lab.warehouse.database import Transaction
from bpm_tasks.method import versions
from bpm_tasks.models.fingerprint import input_fingerprint
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.pipeline.pending import pending_offices
from bpm_tasks.sensors.ingest.corrections import set_withdrawn
from tests.shared import needs_shared


@needs_shared
def test_a_real_office_gets_a_third_of_hunts_error_and_a_second_run_does_nothing(mons):
    lab = mons
    status, done = lab.status(), lab.work_done()
    office = status["offices"]["mons"]
    assert office["augmented"]["brier"] == office["cross_validated"]["brier"]
    assert office["augmented"]["brier"] <= office["baselines"]["hunt"]["brier"] / 3
    assert office["augmented"]["brier"] <= 0.105
    assert office["baselines"]["lightswitch_2002"]["brier"] == pytest.approx(0.163, abs=0.002)
    assert lab.value("SELECT count(*) FROM readings WHERE quantity = 'illuminance'") == 20_560
    assert "Training" not in lab.bpm("run").stderr
    assert (lab.status(), lab.work_done()) == (status, done)


@needs_shared
def test_one_model_has_one_score_wherever_and_whenever_it_is_shown(mons):
    def scores():
        office = mons.status()["offices"]["mons"]
        with mons.open() as lab, mlflow_client(lab) as client:
            version = client.get_model_version_by_alias("bpm-mons", "augmented")
            logged = client.get_run(version.run_id).data.metrics["brier"]
        assert f"Brier score is {logged:.3f}" in version.description
        assert f"Brier score of {logged:.3f}" in (mons.root / "reports/mons.html").read_text()
        (own,) = (
            each for each in office["updated"] if each["alpha"] == float(version.tags["alpha"])
        )
        decided = mons.value("SELECT brier FROM decisions ORDER BY decided_at DESC LIMIT 1")
        return [office["augmented"]["brier"], own["brier"], logged, decided]

    before = scores()
    mons.run(retrain="again")
    assert before + scores() == pytest.approx([before[0]] * 8, abs=1e-12)


@pytest.mark.parametrize(
    ("habits", "lowest", "highest"), [(follows_lightswitch, 0, 0.3), (follows_experiment, 0.7, 1)]
)
def test_the_office_picks_the_ratio(finished_original, tmp_path, habits, lowest, highest):
    trained = finished_original.copy(tmp_path / "lab")
    office = simulate_office(habits=habits, seed=5, interval_s=30, first_serial=2001)
    office.write_exports(trained.inbox)
    trained.add_office("other", office)
    trained.run()
    assert lowest <= trained.status()["offices"]["other"]["augmented"]["alpha"] <= highest
    assert trained.value("SELECT count(*) FROM bpm.trainings") == 1


def test_new_readings_are_scored_without_tensorflow(trained):
    simulate_office(days=28, interval_s=30, seed=1).write_exports(trained.root / "later")
    for file in sorted((trained.root / "later").iterdir()):
        if file.stat().st_mtime > max(old.stat().st_mtime for old in trained.inbox.iterdir()):
            file.rename(trained.inbox / file.name)
    script = "import sys; sys.modules['tensorflow'] = None; from bpm_tasks.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "run"], cwd=trained.root, check=True)
    assert trained.work_done()[:3] == (1, 4, 2)


@pytest.mark.parametrize("version", ["METHOD_VERSION", "SCORING_VERSION"])
def test_a_raised_version_gives_every_office_work(desk, monkeypatch, version):
    with desk.open() as lab:
        OfficeRun(lab, "room").state.finished_inputs = input_fingerprint(lab, "room")
        assert pending_offices(lab) == []
        monkeypatch.setattr(versions, version, getattr(versions, version) + 1)
        assert pending_offices(lab) == ["room"]


def test_an_offices_run_asks_mlflow_once_and_reads_its_events_once(trained):
    with trained.open() as lab:
        set_withdrawn(lab, max(trained.inbox.glob("*10000003*")).name, True)
    decisions = trained.work_done()[3]
    with (
        spy(Transaction, "run") as queries,
        spy(MlflowClient, "search_model_versions") as searches,
        spy(MlflowClient, "search_runs") as run_searches,
    ):
        trained.run()
    assert trained.work_done()[3] == decisions + 1
    assert [call.args[1] for call in queries.mock_calls].count("scoring.events") == 1
    assert (searches.call_count, run_searches.call_count) == (1, 1)


def spy(owner, method):
    """Counts the calls of a method, which still does its work."""
    return patch.object(owner, method, autospec=True, side_effect=getattr(owner, method))


def test_one_offices_bad_experiment_stops_no_other(trained):
    (trained.root / "bad.csv").write_text("participant,sequence\n")
    trained.edit("[offices.room]", '[offices.first]\nexperiment = "bad.csv"\n[offices.room]')
    done = trained.bpm("run", ok=False)
    assert "first: bad.csv: row 1" in done.stderr
    assert "Augmented BPM" in done.stdout
    assert "bad.csv" in trained.status()["offices"]["first"]["problem"]
    assert (trained.root / "reports/first.html").exists()


def test_status_says_why_events_go_unscored_and_which_model_has_lost_its_office(trained):
    trained.edit('experiment = "ive.csv"\n', "")
    trained.edit('"10000003", place = "desk"', '"10000003", place = "door"')
    shown = trained.bpm("run").stdout
    assert "no illuminance logger at the desk" in shown
    assert "Hunt" not in shown
    trained.edit("offices.room", "offices.renamed")
    assert "bpm-room is still in the registry" in trained.bpm("status").stdout


def test_old_scorings_are_removed_but_never_the_one_that_the_status_shows(trained):
    def score_a_window(since):
        trained.rows("UPDATE bpm.scorings SET scored_at = now() - interval '3 days' RETURNING 1")
        trained.run(since=since, dry_run=True)

    status = trained.status()
    for day in (26, 27, 28):
        score_a_window(date(2016, 9, day))
    assert (trained.work_done()[2], trained.status()) == (2, status)
