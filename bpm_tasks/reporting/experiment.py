"""What an office's experiment held, and what of it the models leave out."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bpm_tasks._util.names import name_key
from bpm_tasks.lab.opened import Lab
from bpm_tasks.method.experiment.own_factors import usable_name
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_state import OfficeState

_ROWS_SHOWN = 5


def experiment_status(lab: Lab, office: str, holder: ModelKey | None) -> dict[str, Any] | None:
    if (summary := OfficeState(lab.warehouse, office).experiment_summary) is None:
        return None
    factors, lacking = list(lab.folder.office(office).factors), []
    if holder and factors:
        (training,) = lab.warehouse.rows("training.summary", training=holder.training)
        contexts = training.participants["contexts"] if training.participants else [{}]
        lacking = [name for name in factors if name_key(name) not in map(name_key, contexts[0])]
    return {**json.loads(summary), "factors": factors, "factors_not_in_augmented": lacking}


def describe_experiment(experiment: Mapping[str, Any] | None) -> Iterator[str]:
    if experiment is None:
        return
    if unused := experiment["unused_columns"]:
        sentence = f"These columns of the experiment are not used: {', '.join(unused)}."
        if usable := next(filter(None, map(usable_name, unused)), None):
            names = json.dumps([*experiment["factors"], usable], ensure_ascii=False)
            sentence += (
                " To make one an input of the models, list it under the office in lab.toml, "
                f"as in: factors = {names}"
            )
        yield sentence
    if blank := experiment["blank_rows"]:
        rows = ", ".join(map(str, blank[:_ROWS_SHOWN])) + (", …" if blank[_ROWS_SHOWN:] else "")
        sentence = f"Blank answers in the experiment, which are skipped: {len(blank)} (row {rows})."
        if after := experiment["answers_after_blank"]:
            sentence += f" So are {after} that follow one, as the lamp's state before is unknown."
        yield f"{sentence} That leaves {experiment['answers']}."
    if not experiment["exits"]:
        yield "The experiment has no answer at an exit, so there it follows the existing BPM."
    if lacking := experiment["factors_not_in_augmented"]:
        yield (
            f"The augmented BPM was trained without {', '.join(lacking)}. Loggers cannot show "
            "what such a factor adds, so choose a newer version yourself, with `bpm promote`."
        )
