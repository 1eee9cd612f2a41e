"""### Train, calibrate, score, promote and report

`bpm_ingest` wakes this when an office has new events, a changed experiment or setting, or an alias
that was moved in MLflow. New
events re-score the stored models, now and then calibrate again, and may move the alias. Only a changed experiment or `[method]`
trains. The **MLflow run** button on `link_mlflow` leads to the office's runs.

**Trigger** it to rerun offices, score a window of days, try other ratios or force a training.
What such a rerun found is on the **Lab** page, and in the XCom of `promote_best`. The button then
leads to the window's own run.
Each task takes a batch of offices, which its label names. If one of them fails, the task fails, and
the others go on. Training and ranking take only the offices that need them.
Any task can be cleared: finished work is recognised, so no version or decision is doubled.

| If you see | Do |
| --- | --- |
| `synthesize_ive` failed | Its log gives the row of the experiment and the cause. Mend the file, and the next ingestion starts the office again. Other offices are not held up. |
| MLflow could not be reached | Nothing. The office stays waiting, and is tried after each ingestion. |
| `train_mixtures` was killed | Nothing. It is retried, and a long training resumes from its checkpoint. |
| Nothing was promoted | The **Lab** page says why, and how many events are needed. |
| The wrong model was promoted | `bpm rollback OFFICE` |
"""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from airflow.sdk import Param, TaskGroup, dag, get_current_context, task
from bpm_alerts import flag_failure, send_alerts
from bpm_batches import passed, run_batch
from bpm_common import (
    TASK_DEFAULTS,
    WORK_WAITING,
    MlflowLink,
    lab_for_task,
    run_url,
    settings_at_parse,
)

from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.run_options import RunOptions
from bpm_tasks.pipeline import arguments, pending, stages
from bpm_tasks.pipeline.batches import in_batches

SETTINGS = settings_at_parse()
DAY: dict[str, Any] = {"type": ["null", "string"], "format": "date"}
TRAINING_TASKS = "train_mixtures", "rank_features"
PARAMS = {
    "offices": Param(
        None,
        "Leave empty for every office.",
        title="Offices",
        type=["null", "array"],
        items={"type": "string"},
        examples=list(SETTINGS.offices),
    ),
    "since": Param(None, "Score the events from this day on.", title="First day", **DAY),
    "until": Param(None, "Score the events up to and including this day.", title="Last day", **DAY),
    "move_alias": Param(
        False,
        "Otherwise a window of days is only scored.",
        title="Let the window promote",
        type="boolean",
    ),
    "ratios": Param(
        None,
        "Mixture ratios to try in place of lab.toml's, such as 0.85, 0.95",
        title="Ratios",
        # The form's editor for a list of numbers rewrites it while one types. Text is left alone.
        type=["null", "string", "array"],
    ),
    "force_retraining": Param(
        False,
        "Train and register again though nothing changed.",
        title="Force retraining",
        type="boolean",
    ),
    "dry_run": Param(
        False,
        "Show what would be decided on the Lab page, and leave the registry alone.",
        title="Dry run",
        type="boolean",
    ),
}


def options() -> RunOptions:
    context = get_current_context()
    given = context["params"]
    return RunOptions(
        offices=arguments.names(given["offices"]),
        since=arguments.day("since", given["since"] or None),
        until=arguments.day("until", given["until"] or None),
        ratios=arguments.ratios(given["ratios"]),
        retrain=context["run_id"] if given["force_retraining"] else None,
        dry_run=given["dry_run"],
        move_alias=given["move_alias"],
    )


def come_through(offices: list[str], *task_ids: str) -> dict[str, pending.Work]:
    """The work of those offices that passed these tasks, or had no need of them."""
    begun = passed("office.synthesize_ive")
    work = {name: pending.Work(**begun[name]) for name in offices if name in begun}
    for task_id in task_ids:
        done, is_training = passed(f"office.{task_id}"), task_id in TRAINING_TASKS
        work = {
            name: each
            for name, each in work.items()
            if name in done or (is_training and not each.needs_training)
        }
    return work


@dag(
    schedule=[WORK_WAITING],
    max_active_runs=1,
    params=PARAMS,
    default_args={**TASK_DEFAULTS, "map_index_template": "{{ label }}"},
    doc_md=__doc__,
    tags={"bpm"},
)
def bpm_augment() -> None:
    @task(map_index_template=None)
    def find_offices() -> list[list[str]]:
        woken = get_current_context()["dag_run"].run_type == "asset_triggered"
        with lab_for_task() as lab:
            return in_batches(
                pending.pending_offices(lab) if woken else stages.chosen_offices(lab, options())
            )

    @task
    def synthesize_ive(offices: list[str]) -> None:
        run_batch(offices, lambda run: vars(pending.start_work(run)), options)

    # From here on each task runs even after a failed one, for the offices that came through it.
    @task(trigger_rule="all_done", map_index_template=None)
    def find_trainings() -> list[list[str]]:
        by_training = defaultdict(list)
        for name, work in passed("office.synthesize_ive").items():
            if work["needs_training"]:
                by_training[work["training"]].append(name)
        return in_batches(*by_training.values())

    @task(trigger_rule="all_done")
    def run_stage(stage: str, after: list[str], offices: list[str]) -> Any:
        work = come_through(offices, *after)

        def run_it(run: OfficeRun) -> Any:
            return (training := work[run.office].training) and getattr(stages, stage)(run, training)

        found = run_batch(list(work), run_it, options)
        return {name: each for name, each in found.items() if each} or None

    @task(trigger_rule="all_done")
    def write_report(offices: list[str]) -> None:
        run_batch(offices, stages.report, options)

    @task(trigger_rule="all_done")
    def link_mlflow(offices: list[str]) -> str | None:
        from bpm_tasks.models.registry.runs import link_to_airflow, page_of

        # The task that runs is made afresh from the mapped one, without its links.
        get_current_context()["task"].operator_extra_links = (MlflowLink(),)
        work = come_through(offices, "rank_features", "promote_best", "write_report")

        def finish(run: OfficeRun) -> Any:
            pending.finish_work(run, work[run.office])
            return link_to_airflow(run, work[run.office].training, run_url())

        return page_of([run for run in run_batch(list(work), finish, options).values() if run])

    def stage(task_id: str, function: str, after: list[str], batches: Any, **settings: Any) -> Any:
        named = run_stage.override(task_id=task_id, **settings)
        return named.partial(stage=function, after=after).expand(offices=batches)

    batches = find_offices()
    # Each task is mapped by itself. A mapped group keeps Airflow's scheduler busy on a whole core.
    with TaskGroup("office"):
        synthesize_ive.expand(offices=batches) >> (untrained := find_trainings())
        # The paper's preset takes days, in which it must leave room for ingestion.
        at_once = SETTINGS.airflow.trainings_at_once
        days = {"execution_timeout": timedelta(days=5), "max_active_tis_per_dag": at_once}
        train = stage("train_mixtures", "train", [], untrained, **days)
        rank = stage("rank_features", "rank", ["train_mixtures"], untrained, **days)
        calibrate = stage("calibrate_model", "calibrate", ["train_mixtures"], batches)
        score = stage("score_models", "score", ["calibrate_model"], batches)
        promote = stage("promote_best", "promote", ["score_models"], batches)
        report = write_report.expand(offices=batches)
        link: Any = link_mlflow.expand(offices=batches)
        link.operator.operator_extra_links = (MlflowLink(),)
    train >> [rank, calibrate]
    calibrate >> score >> promote
    [rank, promote] >> report >> link
    alerted = send_alerts.override(map_index_template=None)()
    # It waits for every task, to tell of all their failures at once.
    link >> alerted >> flag_failure.override(map_index_template=None, trigger_rule="all_done")()


bpm_augment()
