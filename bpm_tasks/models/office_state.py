"""What has been done for an office, so that a run with nothing new can tell at once."""

import json
from dataclasses import dataclass

from bpm_tasks.lab.tracking import registry_key
from bpm_tasks.lab.warehouse.database import Transaction, Warehouse


@dataclass(frozen=True)
class _Stored:
    """An attribute that is one row of `bpm.office_state`. It is None until it is set."""

    key: str  # It may name the `{registry}`, because a lab can change registries.

    def __get__(self, state: OfficeState, _: type) -> str | None:
        key = self.key.format(registry=registry_key())
        row = state.warehouse.row("office_state.get", office=state.office, key=key)
        return row.value if row else None

    def __set__(self, state: OfficeState, value: str | None) -> None:
        key = self.key.format(registry=registry_key())
        state.warehouse.run("office_state.set", office=state.office, key=key, value=value)


class OfficeState:
    # The training whose updated BPMs the office was last given, and their latest scoring.
    training = _Stored("training")
    scoring = _Stored("scoring")
    # As JSON: what its experiment's file held when it was last read, and the digests of that.
    experiment_summary = _Stored("experiment")
    experiment_digests = _Stored("experiment digests")
    # The assessment of its holder, or of its best candidate while it has no holder.
    assessment = _Stored("assessment")
    # A fingerprint of the last evidence for which we checked whether to calibrate again.
    calibration_checked = _Stored("calibration checked")
    # As JSON: a fingerprint of the evidence last searched for one, and its first day or null.
    change_of_habits = _Stored("change of habits")
    # The `input_fingerprint` that needs no more work, and a fingerprint of what the report shows.
    finished_inputs = _Stored("settled")
    report_fingerprint = _Stored("report")
    # What we last wrote to MLflow: a scoring, an assessment, the model's page, a training's
    # ranking, and the alias.
    logged_scoring = _Stored("scores in {registry}")
    logged_assessment = _Stored("assessment in {registry}")
    logged_page = _Stored("page in {registry}")
    logged_ranking = _Stored("ranking in {registry}")
    aliased_version = _Stored("alias in {registry}")
    # Where MLflow had the alias at the end of the office's last run, or 0 for nowhere.
    alias_last_seen = _Stored("alias seen in {registry}")

    def __init__(self, warehouse: Warehouse | Transaction, office: str) -> None:
        self.warehouse, self.office = warehouse, office

    def set_stage_error(self, stage: str, message: str | None) -> None:
        _Stored(f"problem in {stage}").__set__(self, message)

    def unfinished(self, stage: str) -> int:
        """How many times in a row this stage was begun and never ended."""
        return int(_Stored(f"unfinished {stage}").__get__(self, OfficeState) or 0)

    def set_unfinished(self, stage: str, times: int) -> None:
        _Stored(f"unfinished {stage}").__set__(self, str(times))

    def is_of_earlier_experiment(self, training: str) -> bool:
        """Whether that training's experiment has since been replaced by other answers."""
        (row,) = self.warehouse.rows("training.summary", training=training)
        then, now = row.digests.get("experiment"), self.experiment_digests
        return bool(then and now) and then not in json.loads(str(now))
