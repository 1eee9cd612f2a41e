"""Scoring an office's stored models on its events, once for each state of the two."""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

from bpm_tasks._util import progress
from bpm_tasks._util.arrays import Floats
from bpm_tasks._util.digests import digest
from bpm_tasks._util.words import counted
from bpm_tasks.method import versions
from bpm_tasks.method.contexts import Contexts
from bpm_tasks.method.existing import existing_bpm
from bpm_tasks.method.lamp.calibration import calibrate
from bpm_tasks.method.lamp.held_out import HeldOut
from bpm_tasks.method.lamp.model import LampModel
from bpm_tasks.method.lamp.replay import replay
from bpm_tasks.method.scoring.judge import Judge
from bpm_tasks.method.scoring.ratios import Ratios
from bpm_tasks.models.evidence import Evidence
from bpm_tasks.models.keys import ModelKey
from bpm_tasks.models.office_run import OfficeRun
from bpm_tasks.models.stored import StoredTraining


@dataclass(frozen=True)
class Scoring:
    """A training's candidates for the alias, judged on some evidence."""

    run: OfficeRun
    training: str
    calibrated: ModelKey | None  # The latest calibrated BPM.
    evidence: Evidence
    _predicted: dict[ModelKey, Floats] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def id(self) -> str:
        inputs = self.run.office, self.training, self.calibrated, self.evidence.fingerprint
        return digest(versions.SCORING_VERSION, *inputs)

    @cached_property
    def card(self) -> dict[str, Any] | None:
        """Every candidate's and baseline's scores. None with under two days of events."""
        if self.evidence.all_events["day"].nunique() < 2:
            return None
        warehouse = self.run.lab.warehouse
        if stored := warehouse.row("scoring.scorecard", scoring=self.id):
            return dict(stored.scorecard)
        progress.report("Scoring against the office")
        key = {"scoring": self.id, "office": self.run.office, "training": self.training}
        warehouse.run("scoring.add", **key, scorecard=json.dumps(self._new_card()))
        return dict(warehouse.value("scoring.scorecard", scoring=self.id))

    @property
    def scores(self) -> dict[ModelKey, dict[str, Any]]:
        """Each candidate's part of the card."""
        if self.card is None:
            return {}
        scores = {ModelKey(self.training, each["alpha"]): each for each in self.card["updated"]}
        return scores | ({self.calibrated: self.card["calibrated"]} if self.calibrated else {})

    @property
    def best(self) -> ModelKey | None:
        """The best ratio's updated BPM, unless the calibrated BPM has a lower Brier score."""
        if self.card is None:
            return None
        finalists = [ModelKey(self.training, self.card["best_alpha"]), self.calibrated]
        scores = self.scores
        scored = (model for model in finalists if model in scores)
        return min(scored, key=lambda model: scores[model]["brier"], default=None)

    @property
    def summary(self) -> str:
        if self.card is None or self.best is None:
            return f"With {counted(len(self.evidence.all_events), 'event')}, nothing can be scored."
        return (
            f"On {self.card['events']} events of {self.card['days']} days, {self.best.label} is "
            f"best, with a cross-validated Brier score of {self.scores[self.best]['brier']:.3f}. "
            f"Lightswitch-2002's is {self.card['baselines']['lightswitch_2002']['brier']:.3f}."
        )

    def predictions(self, model: ModelKey) -> Floats:
        """Of each event, by a form of the model that was neither fitted nor chosen on its day.

        Every score of a model comes from these, so it has one score wherever it is shown.
        """
        if not model.calibration:
            return self._ratios_of(model.training).held_out(model.alpha)
        if model not in self._predicted:
            self._predicted[model] = self.run.models.calibrated(model).predict(self.evidence.record)
        return self._predicted[model]

    def brier(self, model: ModelKey) -> float | None:
        return self._judge.brier(self.predictions(model)) if self.card else None

    def doubt_of(self, model: ModelKey) -> LampModel:
        """The model whose uncertainty counts as this one's.

        An updated BPM has not seen the office, so its own doubt is wide enough to excuse almost any
        miss. The calibrated BPM knows what the office's days really leave open.
        """
        return self.run.models.lamp_model(model if model.calibration else self.calibrated or model)

    def assessment_id(self, model: ModelKey) -> str:
        return digest(self.id, model)

    def assess(self, model: ModelKey) -> dict[str, Any] | None:
        """Any model's scores, its verdict against the strongest baseline, and its replay."""
        if self.card is None:
            return None
        warehouse, key = self.run.lab.warehouse, {"assessment": self.assessment_id(model)}
        if stored := warehouse.row("scoring.assessment", **key):
            return dict(stored.summary)
        progress.report("Replaying the office's days")
        predicted, existing = self.predictions(model), existing_bpm(self._stored.settings)
        summary = {
            "model": list(model),
            "scores": self._judge.scores(predicted),
            "verdict": self._judge.verdict(predicted, self._baselines),
            "replay": replay(
                self._held_out(model), self.doubt_of(model), existing, self.evidence.record
            ),
        }
        warehouse.run("scoring.add_assessment", **key, scoring=self.id, summary=json.dumps(summary))
        return summary

    def _new_card(self) -> dict[str, Any]:
        record, judge, ratios = self.evidence.record, self._judge, self._ratios
        changed_on, calibrated = self.evidence.habits_changed_on, self.calibrated
        return {
            "events": len(record.events),
            "entries": int(record.events["occupied"].sum()),
            "inferred_events": int(record.events["light_inferred"].sum()),
            "days": len(record.days),
            "habits_changed_on": changed_on and changed_on.isoformat(),
            "off_after_min": record.timer_min(),
            "updated": [{"alpha": a, **judge.scores(ratios.held_out(a))} for a in ratios.predicted],
            "best_alpha": ratios.best if ratios.predicted else None,
            "cross_validated": judge.scores(ratios.cross_validated) if ratios.predicted else None,
            "calibrated": calibrated
            and {"alpha": calibrated.alpha, **judge.scores(self.predictions(calibrated))},
            "baselines": {name: judge.scores(each) for name, each in self._baselines.items()},
            "experiment_gain": self._experiment_gain(),
        }

    def _experiment_gain(self) -> dict[str, float] | None:
        """Both sides may calibrate, so the experiment is credited only with what it adds."""
        stored, record = self._stored, self.evidence.record
        if stored.synthetic is None or not stored.factors.sees_lamp:
            return None
        existing = stored.existing_as_prior
        published = Contexts.from_frame(record.events, stored.factors).evaluate(existing[0].chance)
        # The stored fits serve for the office's own scoring. A window gets fits of its own.
        if (
            self.calibrated
            and not self.evidence.window
            and (unaided := self.run.models.unaided(self.calibrated))
        ):
            aided = self.predictions(self.calibrated)
        else:
            networks = self.run.models.networks(self.training)
            aided = calibrate(networks, record).held_out.predict(record)
            unaided = calibrate(existing, record).held_out
        return self._judge.gain(
            [self._ratios.cross_validated, aided],
            [published, unaided.predict(record)],
        )

    def _held_out(self, model: ModelKey) -> HeldOut:
        models = self.run.models
        if model.calibration:
            return models.calibrated(model)
        alphas, days = (
            self._ratios_of(model.training).stand_ins(model.alpha),
            self.evidence.record.event_days,
        )
        stand_ins = [
            (days[alphas == alpha], models.lamp_model(ModelKey(model.training, alpha)))
            for alpha in set(alphas.tolist()) - {model.alpha}
        ]
        return HeldOut(models.lamp_model(model), stand_ins)

    def _ratios_of(self, training: str) -> Ratios:
        other = Scoring(self.run, training, None, self.evidence)
        return self._ratios if training == self.training else other._ratios

    @cached_property
    def _ratios(self) -> Ratios:
        record, networks = self.evidence.record, self.run.models.networks(self.training)
        read = cache(partial(Contexts.from_frame, record.events))
        predicted = {alpha: read(n.factors).evaluate(n.chance) for alpha, n in networks.items()}
        return Ratios(predicted, record.events["light_on"].to_numpy(float), record.event_days)

    @cached_property
    def _stored(self) -> StoredTraining:
        return self.run.models.training(self.training)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.evidence.record, self._stored.factors)

    @cached_property
    def _baselines(self) -> dict[str, Floats]:
        return self._judge.baselines(existing_bpm(self._stored.settings))
