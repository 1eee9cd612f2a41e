"""### Train, calibrate, score, promote and report

`bpm_ingest` wakes this when an office has new events, a changed experiment or setting, or an alias
that was moved in MLflow. New
events re-score the stored models, now and then calibrate again, and may move the alias. Only a changed experiment or `[method]`
trains. The **MLflow run** button on `link_mlflow` leads to the office's runs.

**Trigger** it to rerun offices, score a window of days, try other ratios or force a training.
What such a rerun found is on the **Lab** page, and in the XCom of `promote_best`. The button then
leads to the window's own run.
Each task takes a batch of offices, which its label names. If one of them fails, the task fails, and
the others go on. Training and ranking are skipped for a batch that needs neither.
Any task can be cleared: finished work is recognised, so no version or decision is doubled.

| If you see | Do |
| --- | --- |
| `synthesize_ive` failed | Its log gives the row of the experiment and the cause. Mend the file, and the next ingestion starts the office again. Other offices are not held up. |
| MLflow could not be reached | Nothing. The office stays waiting, and is tried after each ingestion. |
| `train_mixtures` was killed | Nothing. It is retried, and a long training resumes from its checkpoint. |
| Nothing was promoted | The **Lab** page says why, and how many events are needed. |
| The wrong model was promoted | `bpm rollback OFFICE` |
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, get_current_context, task, task_group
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
from bpm_tasks.pipeline import arguments, batches, pending, stages

DAY: dict[str, Any] = {"type": ["null", "string"], "format": "date"}
PARAMS = {
    "offices": Param(
        None,
        "Leave empty for every office.",
        title="Offices",
        type=["null", "array"],
        items={"type": "string"},
        examples=list(settings_at_parse().offices),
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


def come_through(*task_ids: str) -> dict[str, pending.Work]:
    """The work of this batch's offices that passed these tasks, or had no need of them."""
    work = {name: pending.Work(**each) for name, each in passed("synthesize_ive").items()}
    for task_id in task_ids:
        done, may_skip = passed(task_id), task_id in ("train_mixtures", "rank_features")
        work = {
            n: each
            for n, each in work.items()
            if n in done or (may_skip and not each.needs_training)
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
            chosen = (
                pending.pending_offices(lab) if woken else stages.chosen_offices(lab, options())
            )
            trained, waiting = batches.by_training(lab, chosen, options())
        return batches.in_batches(trained, *waiting)

    @task.short_circuit(ignore_downstream_trigger_rules=False)
    def synthesize_ive(offices: list[str]) -> bool:
        """Whether there is anything to train. If not, Airflow skips training and ranking."""
        work = run_batch(offices, lambda run: vars(pending.start_work(run)), options)
        return any(each["needs_training"] for each in work.values())

    # It runs even after a failed task, for the offices that came through that one.
    @task(trigger_rule="all_done")
    def run_stage(stage: str, after: list[str]) -> Any:
        work = come_through(*after)
        if stage in ("train", "rank"):
            work = {name: each for name, each in work.items() if each.needs_training}

        def run_it(run: OfficeRun) -> Any:
            return (training := work[run.office].training) and getattr(stages, stage)(run, training)

        return {
            n: found for n, found in run_batch([*work], run_it, options).items() if found
        } or None

    @task(trigger_rule="all_done")
    def write_report(offices: list[str]) -> None:
        run_batch(offices, stages.report, options)

    @task(trigger_rule="all_done")
    def link_mlflow() -> str | None:
        from bpm_tasks.models.registry.runs import link_to_airflow, page_of

        work = come_through("rank_features", "promote_best", "write_report")

        def finish(run: OfficeRun) -> Any:
            pending.finish_work(run, work[run.office])
            return link_to_airflow(run, work[run.office].training, run_url())

        return page_of([run for run in run_batch([*work], finish, options).values() if run])

    @task_group
    def office(batch: list[str]) -> Any:
        def stage(task_id: str, function: str, *after: str, **settings: Any) -> Any:
            return run_stage.override(task_id=task_id, **settings)(function, list(after))

        # The paper's preset takes days, in which it must leave room for ingestion.
        at_once = settings_at_parse().airflow.trainings_at_once
        days = {"execution_timeout": timedelta(days=5), "max_active_tis_per_dag": at_once}
        train = stage("train_mixtures", "train", **days)
        rank = stage("rank_features", "rank", "train_mixtures", trigger_rule="none_skipped", **days)
        calibrate = stage("calibrate_model", "calibrate", "train_mixtures")
        score = stage("score_models", "score", "calibrate_model")
        promote = stage("promote_best", "promote", "score_models")
        link: Any = link_mlflow()
        link.operator.operator_extra_links = (MlflowLink(),)
        synthesize_ive(batch) >> train >> [rank, calibrate]
        calibrate >> score >> promote
        [rank, promote] >> write_report(batch) >> link
        return link

    alerted = send_alerts.override(map_index_template=None)()
    # It waits for all the batches, to tell of all their failures at once.
    flagged = flag_failure.override(map_index_template=None, trigger_rule="all_done")()
    office.expand(batch=find_offices()) >> alerted >> flagged


bpm_augment()
