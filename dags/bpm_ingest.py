"""### Load the loggers' exports

Loads what is new in the lab's sources, brings the events up to date, and wakes `bpm_augment`.
"""

from datetime import timedelta

from airflow.sdk import Asset, dag, task

from bpm_tasks import pipeline
from bpm_tasks.errors import UserError
from bpm_tasks.lab.opened import open_lab


@dag(schedule=timedelta(minutes=5), catchup=False, max_active_runs=1, doc_md=__doc__)
def bpm_ingest() -> None:
    @task(outlets=[Asset("bpm_events")])
    def load_exports() -> None:
        with open_lab() as lab:
            _, failures = pipeline.ingest(lab)
        if failures:
            raise UserError("\n".join(failures))

    load_exports()


bpm_ingest()
