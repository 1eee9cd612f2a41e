"""What a study comes to, in the sentences that the terminal and its report share."""

from collections.abc import Iterator

import numpy as np

from bpm_tasks.design.people import Source
from bpm_tasks.design.study import Outcome
from bpm_tasks.design.summary import INTERVAL
from bpm_tasks.design.years import EXPECTED, KWH, POSSIBLE, SWEPT
from bpm_tasks.models.registry.descriptions import of_replay

_FEW_PEOPLE = 5


def describe_answer(outcome: Outcome) -> Iterator[str]:
    """Which option uses least, by how much, and how sure that is."""
    study = outcome.study
    kwh = {option: outcome.figures(option)[..., KWH] for option in study.options}
    best, *others = sorted(kwh, key=lambda option: kwh[option][:, EXPECTED].mean())
    equal = [option for option in others if np.array_equal(kwh[option], kwh[best])]
    others = [option for option in others if option not in equal]
    names = f"Options {', '.join([best, *equal[:-1]])} and {equal[-1]} use" if equal else None
    verb = "least: " if others else "the same: " if equal else ""
    yield f"{names or f'Option {best} uses'} {verb}{outcome.band(best)} kWh a year."
    if not others:
        return
    for rival in dict.fromkeys([study.base if study.base in others else others[0], others[0]]):
        saving, whole = outcome.saving(best, rival), outcome.band(rival).mean
        wins = np.mean(kwh[best][:, POSSIBLE] < kwh[rival][:, POSSIBLE])
        sureness = "" if saving.low > 0 else ", so the order is not certain"
        yield (
            f"Against {rival} it saves {saving} kWh, or {saving.mean / (whole or 1):.0%}. "
            f"It uses less in {np.floor(100 * wins):.0f}% of the simulated years{sureness}."
        )
    swept = np.array([kwh[option][:, SWEPT].mean(axis=0) for option in (best, *others)])
    for alpha, winner in zip(outcome.simulation.draws.swept_alphas, swept.argmin(0), strict=True):
        if winner:
            yield f"The answer hangs on α: at {alpha:g}, option {others[winner - 1]} uses least."
            break


def describe_warnings(outcome: Outcome) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    zones = [zone for option in outcome.study.options.values() for zone in option.values()]
    for source in outcome.simulation.sources:
        office = source.office
        if source.replay and source.replay["misses"]:
            whose = f"{office}: " if len(outcome.simulation.sources) > 1 else ""
            yield whose + of_replay(source.replay)
        if not source.factors.sees_lamp:
            yield (
                f"The model of {office} is not told the lamp's previous state, which often spoils "
                "its lit hours."
            )
        if source.timer_min and any(zone.control == "manual" for zone in zones):
            yield (
                f"{office} was logged with a timer. Under manual control its occupant is given the "
                "published chances of switching off."
            )
    for origin in {zone.daylight.origin["sha256"]: zone.daylight.origin for zone in zones}.values():
        if hours := origin.get("hours_from_radiation"):
            yield f"{origin['file']}: {hours:,} hours lack illuminance, so it is estimated."
    origins = (zone.daylight.origin for zone in zones)
    yield from dict.fromkeys(
        f"{origin['file']}: {note}" for origin in origins for note in origin.get("notes", ())
    )


def describe_basis(outcome: Outcome) -> Iterator[str]:
    """Whose behaviour it is, and what the bands hold."""
    simulation = outcome.simulation
    for source in simulation.sources:
        yield f"{_who(source)} {_alpha(source)}"
        if not source.replay:
            yield "There was no replay: that model has not been checked against a measured lamp."
        elif not source.replay["misses"]:
            yield of_replay(source.replay)
        if source.timer_min:
            yield (
                f"Its room's timer, of {source.timer_min:g} minutes, counts wherever no other "
                "control is set."
            )
    origins = (
        presence.origin
        for pair in outcome.years
        for presence in simulation.zones[pair].presence.values()
    )
    yield from dict.fromkeys(
        f"Presence: {origin['description']}. {origin.get('reason', '')}".strip()
        for origin in origins
    )
    people, years = len(simulation.draws.people), len(outcome.figures(outcome.study.base))
    yield (
        f"Brackets hold {INTERVAL:.0%} of {years} simulated years, and include what the evidence "
        "leaves open. "
        + (
            "Each year draws one person for each zone."
            if people >= _FEW_PEOPLE
            else f"With only {people} {'person' if people == 1 else 'people'} to draw from, they "
            "say little of how much other people differ."
        )
    )
    outside = [each.outside_observed_daylight for each in outcome.years.values()]
    worst = " in the worst zone" * (len(set(outside)) > 1)
    yield f"{max(outside):.0%} of the decisions{worst} lie outside the daylight that was observed."


def _who(source: Source) -> str:
    if source.holder:
        return f"The occupant of {source.office} follows its augmented BPM."
    count = len(source.people)
    people = f"{count} participants" if count > 1 else "experiment"
    return f"The occupants are modelled on the {people} of {source.office}."


def _alpha(source: Source) -> str:
    alphas = ", ".join(f"{alpha:g}" for alpha in dict.fromkeys(source.alphas))
    return {
        "office": f"That has {source.holder and source.holder.label}.",
        "user": f"The experiment's share is α = {alphas}, as you set it.",
        "holder": f"The experiment's share is α = {alphas}, as in its augmented BPM.",
        "other offices": f"The experiment's share is as the logged offices chose: α = {alphas}.",
        "drawn": "No logged office says how far to trust an experiment, so each year draws its "
        "share α from 0 to 1, and the brackets hold that doubt.",
    }[source.alpha_from]
