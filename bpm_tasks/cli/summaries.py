"""A lab's status in words and tables."""

from typing import TYPE_CHECKING, Any

from bpm_tasks.cli.terminal import say, show, show_table
from bpm_tasks.models.keys import model_label
from bpm_tasks.models.registry.descriptions import of_replay
from bpm_tasks.reporting.files import describe_files
from bpm_tasks.reporting.findings import describe_findings, describe_unscored
from bpm_tasks.reporting.headline import (
    clearly_beaten_by,
    describe_office,
    describe_own_factors,
    describe_ranking,
    describe_verdict,
    score_rows,
)

if TYPE_CHECKING:
    from bpm_tasks.sensors.ingest.counts import LoadCounts


def say_load_counts(counts: "LoadCounts") -> None:
    waiting = f" {counts.waiting} still being written, left for later." if counts.waiting else ""
    say(f"Loaded {counts.loaded} files with {counts.readings:,} readings.{waiting}")


def show_status(status: dict[str, Any]) -> None:
    if not status["offices"]:
        show("lab.toml lists no office yet.")
    for name, office in status["offices"].items():
        _show_office(name, office)
    for former in status["former_offices"]:
        show(f"bpm-{former['office']} is still in the registry, but lab.toml has no such office.")
    show_files(status)


def show_files(status: dict[str, Any]) -> None:
    for source in status["source_problems"]:
        show(source["problem"])
    for file in status["rejected"]:
        show(f"Refused {file['file']}: {file['reason']}")
    for line in describe_files(status):
        show(line)


def _show_office(name: str, office: dict[str, Any]) -> None:
    show(
        f"{name}: {office['events']} events, {office['scored_events']} of them scored, "
        f"on {office['scored_days']} days"
    )
    for line in describe_unscored(office):
        show(f"  {line}")
    augmented = office["augmented"]
    if office["baselines"]:
        rows = [(f"α = {ratio['alpha']:g}", ratio) for ratio in office["updated"]]
        rows += score_rows(office)
        header = "model", "Brier", "95% interval", "switching on", "switching off", "context MAE"
        show_table([header, *((label, *_figures(errors)) for label, errors in rows)])
    if ranking := office["ranking"]:
        show(f"  {describe_ranking(ranking)}")
        for line in filter(None, (*describe_own_factors(ranking), ranking["note"])):
            show(f"  {line}")
    if (participants := office["participants"]) and participants["spread"] is not None:
        show(
            f"  Its {participants['count']} participants' chances differ by a standard deviation "
            f"of {participants['spread']:.2f} in the average context."
        )
    if augmented:
        brier = "" if augmented["brier"] is None else f", Brier score {augmented['brier']:.3f}"
        label = model_label(augmented["alpha"], augmented["calibrated"])
        show(
            f"  Augmented BPM: {label}, version {augmented['version']} of "
            f"bpm-{name}{brier}{', pinned' if augmented['pinned'] else ''}."
        )
    show(f"  {office['reason']}")
    replay = office["replay"] and of_replay(office["replay"])
    for line in filter(None, (describe_verdict(office), replay, *describe_office(office))):
        show(f"  {line}")
    for baseline in clearly_beaten_by(office):
        show(f"  On these events it is beaten by: {baseline}.")
    for line in describe_findings(office["findings"]):
        show(f"  {line}")
    if office["problem"]:
        show(f"  The last run failed: {office['problem']}")
    show()


def _figures(errors: dict[str, Any]) -> list[str]:
    parts = errors.get("switching_on"), errors.get("switching_off")
    return [
        f"{errors['brier']:.3f}",
        f"{errors['brier_low']:.3f} to {errors['brier_high']:.3f}",
        *(f"{part['brier']:.3f}" if part else "" for part in parts),
        f"{errors['context_mae']:.3f}",
    ]
