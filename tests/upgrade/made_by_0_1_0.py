"""Makes a well-used lab of simulated offices, and its backup: `python made_by_0_1_0.py FOLDER`.

This runs under the code of release 0.1.0, so its imports are that release's, and never change.
It writes what that release says of the lab to `FOLDER/facts.json`.
"""

import contextlib
import io
import json
import shutil
import sys
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import typer
from bpm_tasks.experiment.reader import read_experiment
from bpm_tasks.method.mixture import train
from bpm_tasks.method.ranking import rank_features
from bpm_tasks.method.synthesis import synthesize
from bpm_tasks.registry.connection import mlflow_client
from bpm_tasks.resources import DATA
from bpm_tasks.simulated.office import simulate_office
from bpm_tasks.training.steps import _fingerprint

from bpm_tasks.cli import app
from bpm_tasks.lab.opened import open_lab
from bpm_tasks.lab.scaffold import office_table
from bpm_tasks.method.settings import MethodSettings

SETTINGS = """timezone = "America/Chicago"
date_order = "mdy"
[method]
ratios = [0, 0.5, 1]
ranking_epochs = 100
hidden_units = 48
[promotion]
min_gain = 0.001
"""
CONTEXTS = """occupied,leave,outdoor,work_area_lux
1,none,dark,40
1,none,,450
0,short,bright,650
0,long,normal,200
0,none,,0
"""
SHORT_PAPER = {
    "preset": "paper",
    "ratios": [0.2, 0.8],
    "hidden_units": 16,
    "learning_rate": 0.001,
    "initial_epochs": 100,
    "epochs": 200,
    "ranking_epochs": 100,
}
VIEWS = "SELECT viewname FROM pg_views WHERE schemaname = 'public'"

folder = Path(sys.argv[1])
lab = folder / "lab"


def bpm(command, *words):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        app([command, "--lab", str(lab), *map(str, words)], standalone_mode=False)
    return shown.getvalue()


def make_lab():
    settings = SETTINGS
    for seed, name in enumerate(["room-210", "pinned"]):
        office = simulate_office(
            days=14, interval_s=60, seed=seed, first_serial=10000001 + 4 * seed
        )
        office.write_exports(lab / "inbox")
        settings += office_table(name, office.loggers, "ive.csv")
    (lab / "lab.toml").write_text(settings)
    (lab / "inbox/notes.txt").write_text("no export")
    (lab / "contexts.csv").write_text(CONTEXTS)
    shutil.copy(DATA / "paper_experiment.csv", lab / "ive.csv")


def describe_view(view):
    columns = bpm("sql", f"SELECT * FROM {view} LIMIT 0").strip()
    digest = (
        "SELECT count(*), md5(string_agg(r::text, '' ORDER BY r::text)) "
        f"FROM (SELECT {columns} FROM {view}) AS r"
    )
    return {"columns": columns, "query": digest, "answer": bpm("sql", digest)}


def describe_versions(opened):
    with mlflow_client(opened) as client:
        for version in client.search_model_versions():
            predicted = mlflow.pyfunc.load_model(version.source).predict(
                pd.read_csv(lab / "contexts.csv")
            )
            yield {
                "name": version.name,
                "version": int(version.version),
                "tags": version.tags,
                "p_light_on": predicted["p_light_on"].tolist(),
            }


def describe_preset():
    """A short run of the paper's preset: its settings, its id, and what it gives."""
    experiment, settings = read_experiment(lab / "ive.csv"), MethodSettings(**SHORT_PAPER)
    synthetic, contexts = synthesize(experiment, settings), pd.read_csv(lab / "contexts.csv")
    return {
        "settings": SHORT_PAPER,
        "training": _fingerprint(experiment, settings),
        "p_light_on": [
            each.network.predict(contexts).tolist() for each in train(synthetic, settings).updated
        ],
        "r2": rank_features(synthetic, settings).r2,
    }


make_lab()
with open_lab(lab) as opened:
    assert opened.warehouse  # Keeps the server up between the commands.
    bpm("ingest")
    bpm("withdraw", max((lab / "inbox").glob("*10000008*")).name)
    bpm("run")
    bpm("promote", "pinned", 2, "--pin")
    bpm("promote", "pinned", 1, "--pin")
    bpm("backup", folder / "lab.zip")
    facts = {
        "code": str(DATA.parent),
        "status": json.loads(bpm("status", "--json")),
        "views": {view: describe_view(view) for view in bpm("sql", VIEWS).split()[1:]},
        "versions": list(describe_versions(opened)),
        "flags": {
            name: [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
            for name, command in typer.main.get_command(app).commands.items()
        },
    }
    facts["paper"] = describe_preset()
    (folder / "lux.txt").write_text("150\n" * 8760)
    year = "--daylight", folder / "lux.txt", "--watts", 100, "--years", 2, "--out", folder / "year"
    bpm("simulate", "room-210", *year)
    facts["summary"] = json.loads((folder / "year/summary.json").read_text())
(folder / "facts.json").write_text(json.dumps(facts))
