"""What the registry says of a model and of each version."""

from collections.abc import Mapping
from typing import Any

from bpm_tasks.method.factors import Factors
from bpm_tasks.models.keys import ModelKey


def of_model(office: str, factors: Factors, card: Mapping[str, Any] | None = None) -> str:
    return (
        f"The chance that the light in {office} is on after its occupant comes or goes. A version "
        "mixes an existing building performance model with a virtual-environment experiment, or "
        "is calibrated to the office's own days, and says how it scored. The alias `augmented` "
        f"marks the one to use.{_inferred(card or {})}\n\n{_inputs(factors)}"
    )


def of_version(model: ModelKey, factors: Factors, results: str | None = None) -> str:
    mixed = f"{model.alpha:.0%} experiment and {1 - model.alpha:.0%} existing BPM"
    if model.calibration:
        mixed += ", shifted to fit the office's own days"
    results = results or "It has not been scored against a physical office."
    summary = f"{model.label}: the chance that the light is on, from {mixed}. {results}"
    return f"{summary}\n\n{_inputs(factors)}"


def of_results(
    own: Mapping[str, Any], card: Mapping[str, Any], replay: Mapping[str, Any] | None = None
) -> str:
    scored = (
        f"On {card['events']} events of {card['days']} days its Brier score is "
        f"{own['brier']:.3f} (95%: {own['brier_low']:.3f} to {own['brier_high']:.3f}); lower "
        f"is better. Lightswitch-2002's is {card['baselines']['lightswitch_2002']['brier']:.3f}."
        f"{_inferred(card)}"
    )
    return f"{scored} {of_replay(replay)}" if replay else scored


def of_replay(replay: Mapping[str, Any]) -> str:
    ours, measured = replay["lit_hours"], replay["measured_lit_hours"]
    figures = (
        f"Replayed on days that it had not seen, the model is lit for {ours:,.1f} hours "
        f"(95%: {replay['low']:,.1f} to {replay['high']:,.1f}), the real lamp for {measured:,.1f}, "
        f"and the existing BPM for {replay['existing_lit_hours']:,.1f}."
    )
    if not replay["misses"]:
        return figures
    return (
        f"The model gives too {'many' if ours > measured else 'few'} lit hours for this office, "
        f"by more than its own uncertainty explains. {figures}"
    )


def _inferred(card: Mapping[str, Any]) -> str:
    if not (count := card.get("inferred_events")):
        return ""
    return (
        f" At {count} of the office's {card['events']} scored events, the lamp's state is inferred "
        "from the desk's illuminance, not measured."
    )


def _inputs(factors: Factors) -> str:
    lines = [
        f"- `{factor.column}`: {factor.meaning}"
        + ("; if it is missing, the model averages over it" if factor.optional else "")
        for factor in factors
    ]
    return "\n".join(["Input columns:", *lines, "", "Output: `p_light_on`, from 0 to 1."])
