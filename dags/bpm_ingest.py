"""### Load the loggers' exports

Every 5 minutes, or `ingest_every_s` in `lab.toml`: archives and loads what is new in each source,
redoes the events that it touches, and wakes `bpm_augment` if an office has work waiting. With
nothing new it reads no file, and `wake_augment` is skipped.

Any task can be cleared, and any period backfilled. Nothing is ever loaded twice.

| If you see | Do |
| --- | --- |
| `load_source` failed | Its log names the source. Check the path, the network or the Connection. The other sources were loaded, and the next run tries again. |
| Every task failed | `lab.toml` has a mistake, which the log names. |
| A refused file on the **Lab** page | Follow the reason given. It is retried when it or `lab.toml` changes. |
| A lost file on the **Lab** page | Put it in a source again, or restore a backup. Until then its readings stay as they were loaded. |
| A wrong file was loaded | `bpm withdraw FILE` |
| `send_alerts` failed | Check the Connection `smtp_default`. The alerts are kept until they are sent. |
"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from airflow.sdk import Connection, dag, task
from airflow.sdk.exceptions import AirflowSkipException
from bpm_alerts import flag_failure, send_alerts
from bpm_batches import run_batch
from bpm_common import (
    TASK_DEFAULTS,
    WORK_WAITING,
    SomeFailed,
    lab_for_task,
    settings_at_parse,
)

from bpm_tasks.lab.opened import Lab
from bpm_tasks.pipeline.batches import in_batches, noted
from bpm_tasks.pipeline.stages import load_sources, record_ingestion


def credentials(lab: Lab, source: str) -> Mapping[str, Any] | None:
    from bpm_tasks.sensors.ingest.remote import credentials_for

    if name := lab.settings.connections.get(source):
        given = Connection.get(name)
        return credentials_for(source, given.login, given.password, given.extra_dejson)
    return None


@dag(
    schedule=timedelta(seconds=settings_at_parse().airflow.ingest_every_s),
    start_date=datetime(2016, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    # Ahead of the offices' many tasks, or the next ingestion would wait for the last of them.
    default_args={**TASK_DEFAULTS, "priority_weight": 100},
    doc_md=__doc__,
    tags={"bpm"},
)
def bpm_ingest() -> None:
    @task
    def list_sources() -> list[list[str]]:
        from bpm_tasks.sensors.ingest.counts import LoadCounts
        from bpm_tasks.sensors.ingest.reread import compare_with_archive

        with lab_for_task() as lab:
            compare_with_archive(lab, LoadCounts())
            return in_batches(lab.settings.sources)

    # One retry, since the other sources' events wait for it, and the next run is another.
    @task(map_index_template="{{ label }}", retries=1)
    def load_source(sources: list[str]) -> None:
        from bpm_tasks.sensors.ingest.counts import LoadCounts

        with lab_for_task(sources) as lab:
            if errors := load_sources(lab, sources, LoadCounts(), partial(credentials, lab)):
                raise SomeFailed({source: noted(source, each) for source, each in errors.items()})

    @task(trigger_rule="all_done")
    def apply_settings() -> list[list[str]]:
        from bpm_tasks.sensors.events.changes import changed_offices
        from bpm_tasks.sensors.ingest import counts, reread

        with lab_for_task() as lab:
            reread.apply_settings(lab, counts.LoadCounts())
            return in_batches(changed_offices(lab))

    @task(map_index_template="{{ label }}")
    def extract_events(offices: list[str]) -> None:
        from bpm_tasks.sensors.events.refresh import refresh_events

        run_batch(offices, lambda run: refresh_events(run.lab, run.office))

    @task(trigger_rule="all_done", outlets=[WORK_WAITING])
    def wake_augment() -> None:
        from bpm_tasks.pipeline.pending import pending_offices

        with lab_for_task() as lab:
            record_ingestion(lab)
            if not pending_offices(lab):
                raise AirflowSkipException("No office has work waiting.")

    loaded, changed = load_source.expand(sources=list_sources()), apply_settings()
    extracted = extract_events.expand(offices=changed)
    finished = [wake_augment(), send_alerts()]
    loaded >> changed
    extracted >> finished
    [loaded, changed, extracted, *finished] >> flag_failure()


bpm_ingest()
