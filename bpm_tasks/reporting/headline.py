"""What an office's status comes to, in the sentences that the terminal and the pages share."""

from collections.abc import Iterator, Mapping
from typing import Any

from bpm_tasks.method.scoring.names import BASELINES, LEAST_DIFFERENCE
from bpm_tasks.reporting.experiment import describe_experiment
from bpm_tasks.reporting.lamp import describe_lamp

Status = Mapping[str, Any]


def describe_verdict(office: Status) -> str | None:
    """How the augmented BPM compares with the strongest baseline, and how sure that is."""
    if not (verdict := office["verdict"]):
        return None
    gain, low, high = verdict["gain"], verdict["gain_low"], verdict["gain_high"]
    scores = (
        f"On {verdict['events']} events of {verdict['days']} days it has a Brier score of "
        f"{verdict['scores']['brier']:.3f}, against {verdict['baseline_brier']:.3f} for the "
        f"strongest baseline, {BASELINES[verdict['baseline']]}."
    )
    if abs(verdict["scores"]["brier"] - verdict["baseline_brier"]) < LEAST_DIFFERENCE:
        return f"{scores} The difference is too small to matter."
    if low > 0:
        return (
            f"{scores} That is {gain:.0%} lower, and beyond chance (95%: {low:.0%} to {high:.0%})."
        )
    if high < 0:
        return f"{scores} The baseline is better, beyond chance."
    return f"{scores} The difference could be chance."


def describe_office(office: Status) -> Iterator[str]:
    """What the experiment was worth, and what else was learned of the room."""
    if gain := office["experiment_gain"]:
        figures = f"{gain['brier']:z.3f} (95%: {gain['low']:z.3f} to {gain['high']:z.3f})"
        if gain["low"] > 0 and gain["brier"] >= LEAST_DIFFERENCE:
            yield f"The experiment helps: it lowers the Brier score by {figures}."
        else:
            yield f"The experiment is not shown to help: its gain in Brier score is {figures}."
    yield from describe_experiment(office["experiment"])
    if office["shared"]:
        yield (
            "Presence comes from several desks or a count of people, from the first in to the last "
            "out. So the model is the room's, and not one person's."
        )
    yield from describe_lamp(office)
    if minutes := office["control"]["off_after_min"]:
        yield f"A timer switches the lamp off {minutes:g} minutes after the last motion."
    for logger in office["loggers"]:
        if seconds := logger["measured_timeout_s"]:
            yield f"Logger {logger['logger']} stays on for {seconds:g} s after a movement. " + (
                "That is taken off its exits."
                if logger["timeout_taken_off"]
                else "No switch confirms that, so exits and any timer count from when it falls "
                f"quiet. To count from the movement, give it `occupancy_timeout_s = {seconds:g}`."
            )
    if day := office["habits_changed_on"]:
        yield f"The habits changed around {day}, so only the days since then are used."


def clearly_beaten_by(office: Status) -> list[str]:
    return [
        BASELINES[name]
        for name in office["beaten_by"]
        if office["baselines"][name]["brier"] < office["augmented"]["brier"] - LEAST_DIFFERENCE
    ]


def describe_ranking(ranking: Status) -> str:
    built_in = [each for each in ranking["factors"] if not each.get("own")]
    ranked = [
        f"{each['factor']} {each['r2']:.2f}"
        + (f" ({each['r2_low']:.2f} to {each['r2_high']:.2f})" if "r2_low" in each else "")
        for each in built_in
        if each.get("beyond_noise", True)
    ]
    noise = [each["factor"] for each in built_in if not each.get("beyond_noise", True)]
    sentences = [
        ranked and f"Factors by R²: {', '.join(ranked)}.",
        noise and f"On their own, these explain no more than noise would: {', '.join(noise)}.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def describe_own_factors(ranking: Status) -> Iterator[str]:
    """What each adds, given the event, the daylight, the lamp's state and the participant."""
    for each in ranking["factors"]:
        if each.get("own") and each["beyond_noise"]:
            yield (
                f"Your factor {each['factor']} changes {' and '.join(each['changes'])}. It adds "
                f"an R² of {each['r2']:.3f} ({each['r2_low']:.3f} to {each['r2_high']:.3f})."
            )
        elif each.get("own"):
            yield (
                f"Your factor {each['factor']} shows no effect beyond noise, so the models give "
                "it none. More participants might show a small one."
            )


def score_rows(office: Status) -> list[tuple[str, Status]]:
    """The label and the scores of each model and baseline that the ratios are compared with."""
    rows = {
        "best α, cross-validated": office["cross_validated"],
        "calibrated": office["calibrated"],
    }
    rows |= {label: office["baselines"].get(key) for key, label in BASELINES.items()}
    return [(label, scores) for label, scores in rows.items() if scores]
