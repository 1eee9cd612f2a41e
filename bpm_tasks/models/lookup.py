"""Asking an office's augmented BPM, or one of its updated BPMs, about contexts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.errors import UserError
from bpm_tasks._util.names import name_key
from bpm_tasks._util.tables import read_numbers, read_table
from bpm_tasks.method.contexts import ContextError
from bpm_tasks.method.factors import Factors
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.predictor import Network
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.promotion.alias import current_decision


def chosen_model(run: OfficeRun, alpha: float | None = None) -> ModelKey:
    """The augmented BPM, or the current training's updated BPM of ratio `alpha`."""
    models = run.models.updated_bpms(run.current_training())
    if alpha is None:
        decision = current_decision(run)
        if decision.holder is None:
            advice = (
                f"{decision.reason} Or pick a ratio with --alpha." if models else decision.reason
            )
            raise UserError(f"{run.office} has no augmented BPM. {advice}")
        return decision.holder
    if not models:
        raise UserError(f"{run.office} has no ratios: give it an `experiment` in lab.toml.")
    for model in models:
        if np.isclose(model.alpha, alpha):
            return model
    ratios = ", ".join(f"{model.alpha:g}" for model in models)
    raise UserError(f"{run.office} has no updated BPM with α = {alpha:g}. Its ratios: {ratios}.")


def lacking_factors(run: OfficeRun, factors: Factors, asked: Iterable[str]) -> str | None:
    """A warning, if the model is older than one of the office's factors that was asked about."""
    unknown = set(map(name_key, asked)) - {name_key(each.name) for each in factors.own}
    lacking = [
        each for each in run.lab.folder.office(run.office).factors if name_key(each) in unknown
    ]
    if not lacking:
        return None
    return (
        f"This model was trained without {', '.join(lacking)}, and takes no account of that. "
        "After `bpm run`, pick a newer one with --alpha, or with `bpm promote`."
    )


def read_contexts(content: bytes, factors: Factors) -> pd.DataFrame:
    """A user's table of contexts, as text."""
    required = [factor.column for factor in factors if not factor.optional]
    return read_table(content, required, [factor.column for factor in factors if factor.optional])


def one_context(
    lux: str, occupied: bool | None, leave: str, outdoor: str, lamp: str | None
) -> pd.DataFrame:
    if occupied is None:
        occupied = leave.lower() == "none"
    cells = {"occupied": int(occupied), "leave": leave, "outdoor": outdoor, "work_area_lux": lux}
    cells |= {} if lamp is None else {"light_before": lamp}
    return pd.DataFrame([cells], dtype="str")


def predict(model: Network | LampModel, contexts: pd.DataFrame) -> Floats:
    """`p_light_on` for each row of a table of text."""
    written = contexts["work_area_lux"]
    lux = read_numbers(written)
    # What is no number goes in as written, so that the refusal can quote it.
    column = lux.astype(object).where(lux.notna(), written) if lux.hasnans else lux
    try:
        return model.predict(contexts.assign(work_area_lux=column))
    except ContextError as error:
        raise UserError(str(error)) from None
