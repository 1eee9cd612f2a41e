"""The automatic decision, after each scoring."""

from dataclasses import replace

from bpm_tasks._util.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.alias import holding_alias
from bpm_tasks.models.promotion.history import Decision, latest_decision, record
from bpm_tasks.models.promotion.rule import contest, shortfall
from bpm_tasks.models.scoring import Scoring
from bpm_tasks.models.stored import ModelKey, stored_network


def promote(run: OfficeRun, training: str) -> None:
    """Decide, unless these events and models have been decided on already."""
    lab, window = run.lab, run.options.window
    with holding_alias(run, training) as alias:
        scoring, before = run.scorer.score(training, window), alias.decision
        evidence = digest(scoring.scoring, lab.settings.promotion.model_dump())
        is_rerun = window is not None or training != run.state.training
        if before.evidence == evidence or (
            is_rerun
            and lab.warehouse.row(
                "promotion.rerun_was_decided", office=run.office, evidence=evidence
            )
        ):
            return
        holder, decision = weigh(lab, scoring, before)
        if is_rerun:  # Like a choice by hand, it stands until there is something new to weigh.
            decision = replace(decision, evidence=before.evidence, rerun_evidence=evidence)
        else:
            decision = replace(decision, evidence=evidence)
        if holder is None:
            record(lab.warehouse, run.office, decision)
        else:
            alias.give(holder, replace(decision, brier=alias.brier(holder)))


def preview(run: OfficeRun, training: str) -> str:
    """What `promote` would decide, in words."""
    scoring = run.scorer.score(training, run.options.window)
    holder, decision = weigh(run.lab, scoring, latest_decision(run.lab.warehouse, run.office))
    ratio = f" α = {holder.alpha:g}" if holder and decision.action != "waited" else ""
    return f"The rule would have {decision.action}{ratio}. {decision.reason}"


def weigh(lab: Lab, scoring: Scoring, before: Decision) -> tuple[ModelKey | None, Decision]:
    """Who should hold the alias, and why. Changes nothing."""
    events, holder, settings = scoring.events, before.holder, lab.settings.promotion
    if before.pinned:
        reason = "It is pinned, until `bpm unpin`."
        return holder, Decision("kept", reason, pinned=True)
    if too_few := shortfall(len(events), events["day"].nunique(), settings):
        return holder, Decision("waited", too_few)
    assert scoring.card is not None
    best = ModelKey(scoring.training, scoring.card["best_alpha"])
    on_events = f"on {len(events)} events of {scoring.card['days']} days"
    if holder is None or holder == best:
        reason = f"It has the lowest Brier score {on_events}."
        return best, Decision("kept" if holder else "promoted", reason)
    defence, challenge = (
        stored_network(lab.warehouse, model).predict(events) for model in (holder, best)
    )
    result = contest(defence, challenge, events, settings)
    margin = f"{result.gain:.4f} {on_events}, where {result.needed:.4f} is needed"
    if result.won:
        reason = f"It beats version {before.version} (α = {holder.alpha:g}) by {margin}."
        return best, Decision("promoted", reason)
    reason = f"The best challenger (α = {best.alpha:g}) gains {margin} to rule out noise."
    return holder, Decision("kept", reason)
