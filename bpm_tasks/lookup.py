"""Asking an office's augmented BPM, or one of its updated BPMs, about contexts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bpm_tasks.errors import UserError
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.predictor import ContextError
from bpm_tasks.promotion.alias import holding_alias
from bpm_tasks.tables import read_numbers, read_table
from bpm_tasks.training.stored import ModelKey, current_training, models_of, stored_network


def chosen_model(lab: Lab, office: str, alpha: float | None = None) -> ModelKey:
    """The augmented BPM, or the current training's updated BPM of ratio `alpha`."""
    if alpha is None:
        with holding_alias(lab, office) as alias:
            decision = alias.decision
        if decision.holder is None:
            raise UserError(
                f"{office} has no augmented BPM. {decision.reason} Or pick a ratio with --alpha."
            )
        return decision.holder
    models = models_of(lab.warehouse, current_training(lab, office))
    for model in models:
        if np.isclose(model.alpha, alpha):
            return model
    ratios = ", ".join(f"{model.alpha:g}" for model in models)
    raise UserError(f"{office} has no updated BPM with α = {alpha:g}. Its ratios: {ratios}.")


def read_contexts(content: bytes) -> pd.DataFrame:
    """A user's table of contexts, as text."""
    return read_table(content, ["occupied", "leave", "work_area_lux"], ["outdoor"])


def one_context(lux: str, occupied: bool | None, leave: str, outdoor: str) -> pd.DataFrame:
    if occupied is None:
        occupied = leave.lower() == "none"
    cells = {"occupied": int(occupied), "leave": leave, "outdoor": outdoor, "work_area_lux": lux}
    return pd.DataFrame([cells], dtype="str")


def predict(lab: Lab, model: ModelKey, contexts: pd.DataFrame) -> NDArray[np.float64]:
    """`p_light_on` for each row of a table of text."""
    written = contexts["work_area_lux"]
    lux = read_numbers(written)
    # What is no number goes in as written, so that the refusal can quote it.
    column = lux.astype(object).where(lux.notna(), written) if lux.hasnans else lux
    try:
        return stored_network(lab.warehouse, model).predict(contexts.assign(work_area_lux=column))
    except ContextError as error:
        raise UserError(str(error)) from None
