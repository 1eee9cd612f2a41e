"""What an office's experiment held, and what of it the models leave out."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bpm_tasks.method.experiment.own_factors import usable_name

_ROWS_SHOWN = 5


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
