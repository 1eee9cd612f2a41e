"""Who may sit in a zone: the occupants of logged offices, or an experiment's participants."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from bpm_tasks.design.people import SWEPT_ALPHAS, AlphaSource, Person, Source
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.experiment.people import Participant, participants
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.lamp.uncalibrated import uncalibrated_model
from bpm_tasks.method.table import ChanceTable
from bpm_tasks.models.experiments import office_experiment
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.lookup import chosen_model
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.alias import current_holder
from bpm_tasks.models.promotion.history import latest_decision

_ANY_ALPHA = tuple(step / 10 for step in range(11))


def occupants_of(lab: Lab, offices: Sequence[str], alpha: float | None) -> list[Source]:
    return [_source(OfficeRun(lab, office), alpha) for office in dict.fromkeys(offices)]


def _source(run: OfficeRun, alpha: float | None) -> Source:
    has_models = run.state.training is not None
    holder = current_holder(run) if has_models else None
    record = run.evidence(None).record
    office_lux = record.events["work_area_lux"].to_numpy(float)
    is_judged = alpha is None and bool(holder and (len(office_lux) or holder.calibration))
    experiment = None if is_judged else office_experiment(run.lab, run.office)
    alpha_from, alphas = _alphas(run, alpha, holder, is_judged)

    doubt, has_participants = None, bool(experiment and experiment.factors.sees_lamp)
    if experiment and has_participants:
        people = participants(experiment, existing_bpm(run.lab.settings.method))
        models = [partial(_participants_model, each) for each in people]
        tested, can_sweep, factors = [each.tested for each in people], True, experiment.factors
    else:  # The registered models are all that there is to go by.
        key = chosen_model(run, alpha)
        ratios = {each.alpha: each for each in run.models.updated_bpms(key.training)}
        stored = run.models.training(key.training)
        synthetic, factors = stored.synthetic, stored.factors
        tested = [synthetic.tested] if synthetic and synthetic.tested and key.alpha else []
        models = [partial(_registered_model, run, key.training, sorted(ratios))]
        can_sweep = {0, 1} <= ratios.keys()
        doubt = run.scoring(run.current_training()).doubt_of(key) if is_judged else None

    # Those that a year may draw, and those of the sweep, which a participant mixes from its ends.
    swept = (0, 1) if has_participants else SWEPT_ALPHAS if can_sweep else ()
    wanted = {*(() if is_judged else alphas), *swept}
    holder = holder if is_judged else None
    source = Source(
        run.office,
        holder.training if holder else run.state.training,
        alpha_from,
        alphas,
        can_sweep,
        factors,
        np.concatenate([office_lux, *(each.levels_lux for each in tested)]),
        {"office": len(office_lux), "experiment": sum(int(each.trials.sum()) for each in tested)},
        record.timer_min(),
        holder,
        run.models.lamp_model(holder) if holder else None,
        doubt,
        _replay(run, holder, alphas) if len(office_lux) else None,
    )
    source.people.extend(
        Person(source, {alpha: model(alpha) for alpha in wanted}, has_participants)
        for model in models
    )
    return source


def _replay(
    run: OfficeRun, holder: ModelKey | None, alphas: tuple[float, ...]
) -> dict[str, Any] | None:
    if not (training := run.state.training):
        return None
    ratios = run.models.updated_bpms(training)
    model = holder or next((each for each in ratios if (each.alpha,) == alphas), None)
    assessment = model and run.scoring(training).assess(model)
    return assessment["replay"] if assessment else None


def _participants_model(participant: Participant, alpha: float) -> LampModel:
    return uncalibrated_model(participant.mixed(alpha), alpha, participant.tested)


def _registered_model(
    run: OfficeRun, training: str, ratios: list[float], alpha: float
) -> LampModel:
    """A ratio that was not trained is mixed from α = 0 and α = 1."""
    if close := [each for each in ratios if np.isclose(each, alpha)]:
        return run.models.lamp_model(ModelKey(training, close[0]))
    ends = (run.models.lamp_model(ModelKey(training, end)).prior for end in (0.0, 1.0))
    existing, experiment = (ChanceTable.of(end.factors, end.chance) for end in ends)
    return uncalibrated_model(experiment.mixed_into(existing, alpha), alpha, None)


def _alphas(
    run: OfficeRun, alpha: float | None, holder: ModelKey | None, is_judged: bool
) -> tuple[AlphaSource, tuple[float, ...]]:
    if alpha is not None:
        return "user", (alpha,)
    if holder:
        return "office" if is_judged else "holder", (holder.alpha,)
    decisions = [
        latest_decision(run.lab.warehouse, name)
        for name, office in run.lab.settings.offices.items()
        if office.experiment and office.loggers
    ]
    chosen = [each.alpha for each in decisions if each.alpha is not None and each.brier is not None]
    return ("other offices", tuple(sorted(chosen))) if chosen else ("drawn", _ANY_ALPHA)
