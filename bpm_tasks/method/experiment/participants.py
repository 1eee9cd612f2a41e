"""How far an experiment's participants disagree."""

from typing import TYPE_CHECKING, Any

from bpm_tasks.method.experiment.synthesis import pooled_decisions

if TYPE_CHECKING:
    from bpm_tasks.method.experiment.reader import Experiment


def disagreement(experiment: Experiment) -> dict[str, Any]:
    """The spread of the participants' own frequencies of light on, in each tested context.

    `spread` is the standard deviation between participants, averaged over the contexts that
    several of them met, or None if there are no such contexts.
    """
    context = experiment.factors.columns
    decisions = pooled_decisions(experiment)
    own = decisions.groupby([*context, "participant"])["light_on"].mean().groupby(context)
    deviations = own.std().dropna()
    return {
        "count": decisions["participant"].nunique(),
        "spread": float(deviations.mean()) if len(deviations) else None,
        "contexts": own.agg(["mean", "min", "max"]).reset_index().to_dict("records"),
    }
