"""What the registry says of a model and of each version."""

from collections.abc import Mapping
from typing import Any

from bpm_tasks.method.factors import Factors


def of_model(office: str, factors: Factors) -> str:
    return (
        f"The chance that the light in {office} is on after its occupant comes or goes. Each "
        "version mixes an existing building performance model with a virtual-environment "
        "experiment, and says how it scored. The alias `augmented` marks the one to use."
        f"\n\n{_inputs(factors)}"
    )


def of_version(alpha: float, factors: Factors, card: Mapping[str, Any] | None = None) -> str:
    scored = "It has not been scored against a physical office."
    if card:
        (own,) = (ratio for ratio in card["updated"] if ratio["alpha"] == alpha)
        scored = (
            f"On {card['events']} events of {card['days']} days its Brier score is "
            f"{own['brier']:.3f} (95%: {own['brier_low']:.3f} to {own['brier_high']:.3f}); lower "
            f"is better. Hunt's is {card['baselines']['hunt']['brier']:.3f}, and the best "
            f"ratio's, cross-validated, is {card['cross_validated']['brier']:.3f}."
        )
    mixed = f"{alpha:.0%} experiment and {1 - alpha:.0%} existing BPM"
    summary = f"α = {alpha:g}: the chance that the light is on, from {mixed}. {scored}"
    return f"{summary}\n\n{_inputs(factors)}"


def _inputs(factors: Factors) -> str:
    lines = [
        f"- `{factor.column}`: {factor.meaning}"
        + ("; if it is missing, the model averages over them" if factor.optional else "")
        for factor in factors
    ]
    return "\n".join(["Input columns:", *lines, "", "Output: `p_light_on`, from 0 to 1."])
