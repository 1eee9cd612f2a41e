"""The automatic decision, after each scoring."""

from dataclasses import replace

from bpm_tasks.digests import digest
from bpm_tasks.lab.opened import Lab
from bpm_tasks.promotion.alias import holding_alias
from bpm_tasks.promotion.history import Decision, latest_decision, record
from bpm_tasks.promotion.rule import contest, shortfall
from bpm_tasks.rerun import Rerun
from bpm_tasks.scoring.steps import Scoring, honest_brier, score
from bpm_tasks.training.stored import ModelKey, stored_network


def promote(lab: Lab, office: str, training: str, rerun: Rerun) -> None:
    """Decide, unless these events and models have been decided on already."""
    with holding_alias(lab, office, training) as alias:
        scoring, before = score(lab, office, training, rerun), alias.decision
        grounds = digest(scoring.scoring, lab.settings.promotion.model_dump())
        everyday = not rerun.has_window and training == lab.warehouse.mark(office, "training")
        if before.grounds == grounds or (
            not everyday and lab.warehouse.row("promotion.answered", office=office, request=grounds)
        ):
            return
        holder, decision = weigh(lab, scoring, before)
        if everyday:
            decision = replace(decision, grounds=grounds)
        else:  # Like a choice by hand, it stands until there is something new to weigh.
            decision = replace(decision, grounds=before.grounds, request=grounds)
        if holder is None:
            record(lab.warehouse, office, decision)
        else:
            brier = honest_brier(lab, scoring, holder) if everyday else alias.brier(holder)
            alias.give(holder, replace(decision, brier=brier))


def preview(lab: Lab, office: str, training: str, rerun: Rerun) -> str:
    """What `promote` would decide, in words."""
    scoring = score(lab, office, training, rerun)
    holder, decision = weigh(lab, scoring, latest_decision(lab.warehouse, office))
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
