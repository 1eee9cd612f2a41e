"""### Train, score and promote

For each office: expands the experiment, trains the updated BPMs, scores them against the office,
and promotes the best. Work that is done already is skipped.
"""

from typing import Any

from airflow.sdk import Asset, dag, task, task_group

from bpm_tasks import pipeline
from bpm_tasks.lab.opened import open_lab


@dag(schedule=[Asset("bpm_events")], catchup=False, max_active_runs=1, doc_md=__doc__)
def bpm_augment() -> None:
    @task
    def find_offices() -> list[str]:
        with open_lab() as lab:
            return [name for name, office in lab.settings.offices.items() if office.experiment]

    @task
    def synthesize(office: Any) -> str | None:
        with open_lab() as lab:
            return pipeline.synthesize(lab, office)

    @task
    def run_stage(stage: str, office: Any, training: Any) -> None:
        with open_lab() as lab:
            getattr(pipeline, stage)(lab, office, training)

    @task_group
    def office(name: str) -> None:
        training = synthesize(name)
        train, rank, score, promote = (
            run_stage.override(task_id=stage)(stage, name, training)
            for stage in ("train", "rank", "score", "promote")
        )
        train >> score >> promote
        train >> rank

    office.expand(name=find_offices())


bpm_augment()
