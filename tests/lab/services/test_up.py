"""One `bpm up`, used as a lab would use it. Each test leaves it at rest, so any order will do."""

import json
import os
import re
import shutil
import socket
import stat
import sys
from datetime import UTC, datetime, timedelta
from operator import itemgetter

import pytest
import requests
from playwright.sync_api import expect

from bpm_tasks.demo.office import simulate_office
from bpm_tasks.lab.tracking import mlflow_client
from tests.browser import HOST_NAME, browser_page, screenshot
from tests.labs import TestLab, copy_folder, results
from tests.processes import eventually, live_commands, processes_of, running_as
from tests.servers import S3_KEYS, Up, mail_server, s3_server

LOOK_UP = """
import mlflow.pyfunc
client = mlflow.MlflowClient()
version = client.get_model_version_by_alias("bpm-room", "augmented")
print(client.get_model_version_download_uri("bpm-room", version.version))
model = mlflow.pyfunc.load_model("models:/bpm-room@augmented")
print(model.predict(model.input_example).shape)
client.create_registered_model("mine")
client.create_model_version("mine", version.source, version.run_id)
"""
ODD_NAME = "<img src=x onerror=alert(1)> {{ 7*7 }}.csv"

pytestmark = [pytest.mark.server, pytest.mark.airflow]


@pytest.fixture(scope="module")
def up(tmp_path_factory, empty_cluster):
    lab = TestLab(tmp_path_factory.mktemp("up"))
    copy_folder(empty_cluster, lab.root / "postgres")
    with mail_server() as (mail_port, mails), s3_server() as (bucket, s3):
        bucket.pipe("lab/hobo/.keep", b"")
        lab.append(
            'sources = ["inbox", "s3://lab/hobo"]\n[connections]\n"s3://lab/hobo" = "store"\n'
        )
        lab.append('[airflow]\ningest_every_s = 86400\nalert_emails = "lab@example.org"\n')
        lab.set_method("")
        lab.office = simulate_office(days=14, interval_s=30)
        lab.add_office("room", lab.office)
        exports = list(lab.office.exports())
        for export in exports[:4]:
            export.write(lab.inbox)
        smtp = {"from_email": "bpm@example.org"}
        store = {
            "login": S3_KEYS["key"],
            "password": S3_KEYS["secret"],
            "extra": {"endpoint_url": s3["AWS_ENDPOINT_URL"]},
        }
        connections = {
            "AIRFLOW_CONN_SMTP_DEFAULT": {
                "conn_type": "smtp",
                "host": "127.0.0.1",
                "port": mail_port,
                "extra": smtp,
            },
            "AIRFLOW_CONN_STORE": {"conn_type": "aws", **store},
        }
        up = Up(lab, {name: json.dumps(value) for name, value in connections.items()})
        up.mails, up.bucket, up.s3 = mails, bucket, s3
        try:
            drop_files_until_promoted(up, exports[4:])
            yield up
        finally:
            assert_sigterm_leaves_no_process(up)


def assert_sigterm_leaves_no_process(up):
    family = up.family()
    up.process.terminate()
    up.process.communicate(timeout=90)
    assert up.process.returncode == 0
    eventually(lambda: not live_commands(family), 5)
    eventually(lambda: not processes_of(up.lab.root), 5)


def drop_files_until_promoted(up, later_exports):
    lab = up.lab
    up.api.duration_s("bpm_augment", 1)  # Woken by the first scheduled ingestion.
    up.early = lab.value("SELECT action FROM decisions"), lab.alias()
    for export in later_exports[:12]:
        export.write(lab.inbox)
    for export in later_exports[12:]:
        up.bucket.pipe(f"lab/hobo/{export.file_name}", export.content)
    lab.drop(ODD_NAME, "no export")
    up.ingest()
    up.first_results, up.first_alias = results(lab.status()), lab.alias()
    up.first_work, up.first_runs = lab.work_done(), up.api.runs("bpm_augment")


def test_dropped_files_become_readings_and_then_an_alias(up):
    assert up.early == ("waited", None)
    assert up.lab.value("SELECT count(*) FROM events") == len(up.lab.office.events)
    assert up.lab.alias() is not None
    assert up.first_work[:2] == (1, 4)
    assert {run["state"] for run in up.first_runs} == {"success"}


def test_the_dags_promote_what_the_command_does(up, lab):
    lab.set_method("")
    lab.add_office("room", up.lab.office)
    up.lab.office.write_exports(lab.inbox)
    lab.run()
    assert (results(lab.status()), lab.alias()) == (up.first_results, up.first_alias)


def test_nothing_new_wakes_nothing(up):
    before = len(up.api.runs("bpm_augment"))
    up.ingest()
    assert len(up.api.runs("bpm_augment")) == before


def test_each_alert_is_mailed_once_and_a_files_name_stays_text(up):
    subjects = [subject for subject, _ in up.mails]
    promotions = up.lab.value("SELECT count(*) FROM decisions WHERE action = 'promoted'")
    assert subjects.count("Files were refused") == 1
    assert subjects.count("A new augmented BPM") == promotions > 0
    assert "Loggers have gone quiet" in subjects
    assert (
        "&lt;img src=x onerror=alert(1)&gt; {{ 7*7 }}.csv" in dict(up.mails)["Files were refused"]
    )


def test_in_a_browser_rerun_clear_and_look_up(up):
    api, versions = up.api, up.lab.work_done()[1]
    login = {"username": "admin", "password": api.password}
    with browser_page(http_credentials=login) as page:
        page.goto(api.url)
        page.fill("input[name=username]", "admin")
        page.fill("input[name=password]", api.password)
        page.click("button[type=submit]")

        page.get_by_role("link", name="Lab", exact=True).click()
        lab_page = page.frame_locator("iframe")
        lab_page.get_by_role("link", name="room", exact=True).click()
        lab_page.get_by_text(f"Augmented BPM: version {up.lab.alias()}").wait_for()
        expect(lab_page.get_by_role("cell", name=ODD_NAME)).to_be_visible()
        expect(lab_page.locator("img")).to_have_count(0)
        screenshot(page, "lab")
        for way_back in (
            page.get_by_role("link", name="Lab", exact=True),
            lab_page.locator("nav a"),
        ):
            lab_page.get_by_role("link", name="Report", exact=True).click()
            lab_page.get_by_role("heading", name="Lighting in room").wait_for()
            way_back.click()
        lab_page.get_by_text("Last ingestion").wait_for()
        page.emulate_media(color_scheme="null")  # So that Airflow's own choice counts.
        page.evaluate("localStorage.setItem('theme', 'dark')")
        page.reload()
        expect(lab_page.locator("body")).to_have_css(
            "background-color", "rgb(20, 23, 31)", timeout=60_000
        )

        page.goto(f"{api.url}/dags/bpm_augment")
        page.get_by_role("button", name="Trigger").first.click()
        form = page.get_by_role("dialog")
        form.get_by_role("combobox", name="Select one or multiple values").click()
        page.get_by_role("option", name="room").click()
        form.get_by_role("textbox", name="Run ID").fill("by_hand")
        form.locator("#element_ratios").press_sequentially("0.85, 0.95")
        form.locator("#element_since").fill("2016-09-26")
        screenshot(page, "form")
        form.get_by_role("button", name="Trigger").click()
        eventually(lambda: "by_hand" in [run["dag_run_id"] for run in api.runs("bpm_augment")])
        page.goto("about:blank")  # While a run lasts, Airflow's page keeps a core busy.
        assert api.finished("bpm_augment", "by_hand") == "success"
        assert api("dags/bpm_augment/dagRuns/by_hand")["conf"]["offices"] == ["room"]
        found = "A rerun on the window from 2016-09-26 to now with the ratios 0.85, 0.95. On "
        assert found in requests.get(f"{api.url}/bpm/", headers=api.headers).text
        done = up.lab.work_done()

        tasks = f"{api.url}/dags/bpm_augment/runs/by_hand/tasks"
        page.goto(f"{tasks}/office.train_mixtures/mapped/0")
        page.get_by_role("button", name="Clear").first.click()
        page.get_by_role("dialog").get_by_role("cell", name="office.promote_best").wait_for()
        screenshot(page, "clear")
        page.get_by_role("button", name="Confirm").click()
        task = "dags/bpm_augment/dagRuns/by_hand/taskInstances/office.promote_best/0"
        state_and_try = itemgetter("state", "try_number")
        eventually(lambda: state_and_try(api(task)) != ("success", 1))
        page.goto("about:blank")
        eventually(lambda: state_and_try(api(task)) == ("success", 2), 200, 1)
        assert api.finished("bpm_augment", "by_hand") == "success"
        assert (up.lab.work_done(), done[1]) == (done, versions + 2)

        page.goto(f"{tasks}/office.link_mlflow/mapped/0/details")
        page.goto(page.get_by_role("link", name="MLflow run").get_attribute("href"))
        assert (
            page.get_by_role("link", name="latest").first.get_attribute("href").endswith("/by_hand")
        )
        page.get_by_text("scores from 2016-09-26 to now").first.wait_for()
        screenshot(page, "run")
        page.goto(re.search(rf"http://{HOST_NAME}\S+", up.shown)[0])
        page.get_by_role("dialog").get_by_role("button", name="Close").click()  # MLflow's news.
        page.locator('a[href$="/models/bpm-room"]').click()
        page.get_by_text('load_model("models:/bpm-room@augmented")').wait_for()
        expect(page.get_by_text("bpm rewrites its own lines")).to_have_count(0)
        promoted = page.get_by_role("row").filter(has_text="augmented")
        expect(promoted.first).to_contain_text(f"Version {up.lab.alias()}", timeout=60_000)
        screenshot(page, "registry")


@pytest.mark.parametrize("path", ["", "report/room"])
def test_the_page_needs_a_login(up, path):
    logged_in = requests.get(f"{up.api.url}/bpm/{path}", headers=up.api.headers)
    assert (logged_in.status_code, "room" in logged_in.text) == (200, True)
    stranger = requests.get(f"{up.api.url}/bpm/{path}")
    assert (stranger.status_code, "room" in stranger.text) == (401, False)


def test_mlflow_needs_the_login_which_exec_passes_on_and_serves_the_models_files(up):
    url = f"http://127.0.0.1:{up.mlflow_port}"
    alias = {"name": "bpm-room", "alias": "augmented", "version": "1"}
    moved = requests.post(f"{url}/api/2.0/mlflow/registered-models/alias", json=alias)
    assert moved.status_code == 401
    environment = {**os.environ, "MLFLOW_TRACKING_URI": url}
    shown = up.lab.bpm("exec", sys.executable, "-c", LOOK_UP, env=environment).stdout
    address, shape = shown.splitlines()
    assert (address.startswith("mlflow-artifacts:/bpm-room/"), shape) == (True, "(4, 1)")
    with up.lab.open() as lab, mlflow_client(lab) as client:
        assert client.get_model_version("mine", "1").source.startswith(up.lab.root.as_uri())
    elsewhere = {**os.environ, "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{up.port}"}
    assert up.api.password not in up.lab.bpm("exec", "env", env=elsewhere).stdout


def test_an_mlflow_that_refuses_the_login_costs_no_office_its_report(up, trained):
    trained.append('[offices.design]\nexperiment = "ive.csv"\n')
    shutil.rmtree(trained.root / "reports")
    environment = {**os.environ, "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{up.mlflow_port}"}
    assert trained.bpm("run", env=environment, ok=False).stderr.count("refused the login") == 2
    assert len(list(trained.root.glob("reports/*.html"))) == 2


@pytest.mark.parametrize("path", ["docs", "openapi.json"])
def test_the_page_has_no_generated_docs_which_would_escape_the_login(up, path):
    assert requests.get(f"{up.api.url}/bpm/{path}", headers=up.api.headers).status_code == 404


def test_a_backfill_changes_nothing(up):
    before, start = (up.lab.contents(), up.lab.work_done()), datetime(2020, 1, 1, tzinfo=UTC)
    window = {
        "from_date": start.isoformat(),
        "to_date": (start + timedelta(days=1)).isoformat(),
    }
    up.api("backfills", dag_id="bpm_ingest", max_active_runs=1, **window)

    def states():
        return {
            run["state"] for run in up.api("dags/bpm_ingest/dagRuns?run_type=backfill")["dag_runs"]
        }

    eventually(lambda: states() == {"success"}, 200, 1)
    assert (up.lab.contents(), up.lab.work_done()) == before


def test_an_alias_moved_in_mlflow_is_followed_by_the_next_ingestion(up):
    alias = {"name": "bpm-room", "alias": "augmented", "version": "1"}
    url = f"http://127.0.0.1:{up.mlflow_port}/api/2.0/mlflow/registered-models/alias"
    assert requests.post(url, json=alias, auth=("admin", up.api.password)).ok
    up.ingest()
    for path in ("", "report/room"):
        shown = requests.get(f"{up.api.url}/bpm/{path}", headers=up.api.headers).text
        assert "version 1 of bpm-room" in shown
    assert up.lab.status()["offices"]["room"]["augmented"]["version"] == 1


def test_every_part_of_airflow_is_healthy(up):
    assert {part["status"] for part in up.api("monitor/health").values()} == {"healthy"}


@pytest.mark.skipif(sys.platform != "linux", reason="a Mac starts each process afresh")
def test_tasks_are_forked_from_the_scheduler_and_so_import_nothing(up):
    (worker, *_) = running_as("LocalExecutor", up.family())
    assert "bpm_tasks.pipeline.preloaded" in worker.parent().cmdline()


def test_a_command_and_a_dag_at_once_do_the_work_once(up):
    trainings, versions, scorings, decisions = up.lab.work_done()
    up.lab.edit("[0, 0.5, 1]", "[0.2, 0.9]")
    up.api("dags/bpm_augment/dagRuns", dag_run_id="at_once", logical_date=None)
    up.lab.bpm("run", env={**os.environ, **up.s3})
    assert up.api.finished("bpm_augment", "at_once") == "success"
    assert up.lab.work_done() == (trainings + 1, versions + 3, scorings + 1, decisions + 1)


def test_a_broken_office_fails_the_run_once_and_stops_no_other(up, request):
    (up.lab.root / "bad.csv").write_text("participant\n")
    decisions, broken = up.lab.work_done()[3], '[offices.broken]\nexperiment = "bad.csv"\n'
    up.lab.append(f"{broken}[promotion]\nmin_gain = 0.003\n")
    request.addfinalizer(lambda: up.lab.edit(broken, ""))
    for _ in range(2):
        up.ingest()
    assert "broken: bad.csv: row 1" in dict(up.mails)["A run of bpm_augment failed"]
    assert up.lab.work_done()[3] == decisions + 1
    assert [run["state"] for run in up.api.runs("bpm_augment")].count("failed") == 1
    logs = (up.lab.root / "airflow/logs").glob("dag_id=bpm_augment/*/*synthesize_ive/*/*.log")
    (log,) = (text for log in logs if "bad.csv: row 1" in (text := log.read_text()))
    assert '"frames"' not in log


def test_a_broken_lab_toml_is_told_once_for_each_cause(up, request):
    file = up.lab.root / "lab.toml"
    sound = file.read_text()
    request.addfinalizer(lambda: file.write_text(sound))
    for mistake in ("sorces = []", "sorces = []", "[offices"):
        file.write_text(f"{mistake}\n{sound}")
        run = up.api("dags/bpm_ingest/dagRuns", logical_date=None)
        assert up.api.finished("bpm_ingest", run["dag_run_id"]) == "failed"
    assert "not valid TOML" in requests.get(f"{up.api.url}/bpm/", headers=up.api.headers).text
    first, second = (body for subject, body in up.mails if subject == "A run of bpm_ingest failed")
    assert ("unknown key `sorces`" in first, "not valid TOML" in second) == (True, True)


def test_secrets_are_the_owners_alone_and_in_no_log(up):
    home = up.lab.root / "airflow"
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    for name in ("password", "passwords.json", "secret", "mlflow.ini"):
        assert stat.S_IMODE((home / name).stat().st_mode) == 0o600
    assert up.api.password not in up.shown
    with up.lab.open() as lab, mlflow_client(lab) as client:
        written = repr(
            client.search_runs([client.get_experiment_by_name("bpm-room").experiment_id])
        )
    written += "".join(log.read_text(errors="replace") for log in home.rglob("*.log"))
    written += json.dumps(up.api("dags/~/dagRuns/~/taskInstances/~/xcomEntries"))
    assert S3_KEYS["secret"] not in written
    assert up.api.password not in written


def test_a_second_up_and_a_taken_port_get_a_message(up, lab):
    assert "already" in up.lab.bpm("up", ok=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in lab.bpm("up", "--airflow-port", port, ok=False).stderr


def test_nothing_has_listened_outside_loopback(up):
    assert {address.ip for address in up.addresses} == {"127.0.0.1"}
