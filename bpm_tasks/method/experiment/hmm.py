"""The experiment as a hidden Markov model whose states are tied to the observed light.

Left free, Baum-Welch gives the states another meaning: on the paper's experiment "on, off"
becomes "occupied, vacant". Here each state has symbols of its own, so it cannot drift.
"""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM

from bpm_tasks._util.arrays import Codes, Floats
from bpm_tasks.method.factors import Factors

# hmmlearn's warning of too many free parameters counts those that are tied to zero.
logging.getLogger("hmmlearn.base").addFilter(lambda record: "free scalar" not in str(record.msg))

# Columns beside the factors', under names that no factor can have.
_STATE, _CHANCE = "(state)", "(chance)"


@dataclass(frozen=True, eq=False)
class TiedHmm:
    """A fitted model. `symbols` has each symbol's state (as `_STATE`) and its observation."""

    model: CategoricalHMM
    symbols: pd.DataFrame


def fit_tied(
    rows: pd.DataFrame, state: list[str], factors: Factors, lengths: Codes | None = None
) -> TiedHmm:
    """Baum-Welch, where the `state` columns give a row's state and the factors its observation."""
    states = rows.groupby(state).ngroup().to_numpy()
    by_symbol = rows.assign(**{_STATE: states}).groupby([_STATE, *state, *factors.columns])
    symbols = by_symbol.size().index.to_frame(index=False)
    count = int(states.max()) + 1
    own = np.arange(count)[:, None] == symbols[_STATE].to_numpy()

    # With no doubt about any row's state, the first iteration reaches the maximum likelihood.
    # The faint prior keeps the transitions defined from a state that only ends sequences.
    model = CategoricalHMM(
        count,
        n_features=len(symbols),
        transmat_prior=1 + 1e-12,
        n_iter=1,
        init_params="",
        implementation="scaling",
    )
    model.startprob_ = np.full(count, 1 / count)
    model.transmat_ = np.full((count, count), 1 / count)
    model.emissionprob_ = own / own.sum(axis=1, keepdims=True)
    model.fit(by_symbol.ngroup().to_numpy()[:, None], lengths)
    return TiedHmm(model, symbols)


def paper_probabilities(
    rows: pd.DataFrame, factors: Factors
) -> tuple[pd.Series[float], pd.DataFrame, pd.DataFrame]:
    """Initial-state, transition and observation probabilities (equations 1 to 3, Tables 5 and 6).

    The states are the values of `light_on`. As in the paper, `initial` rows count.
    """
    hmm = fit_tied(rows, ["light_on"], factors, _sequence_lengths(rows))
    states = pd.Index(hmm.symbols["light_on"].unique())
    emitted = hmm.symbols.assign(**{_CHANCE: hmm.model.emissionprob_.sum(axis=0)})
    return (
        pd.Series(hmm.model.startprob_, states),
        pd.DataFrame(hmm.model.transmat_, states, states),
        emitted.pivot_table(_CHANCE, index="light_on", columns=factors.columns, fill_value=0),
    )


def _sequence_lengths(rows: pd.DataFrame) -> Codes:
    return np.asarray(rows.groupby(["participant", "sequence"], sort=False).size(), np.intp)


def paper_sample(
    rows: pd.DataFrame, factors: Factors, count: int, iterations: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The paper's way: untied Baum-Welch from equations 1 to 3, then one chain of `count` rows.

    Each row's `light_on` is what its state meant before Baum-Welch.
    """
    initial, transitions, observations = paper_probabilities(rows, factors)
    model = CategoricalHMM(
        len(initial), n_features=observations.shape[1], n_iter=iterations, tol=0, init_params=""
    )
    model.startprob_, model.transmat_ = initial.to_numpy(), transitions.to_numpy()
    model.emissionprob_ = observations.to_numpy()
    if iterations:
        symbols = observations.columns.get_indexer(pd.MultiIndex.from_frame(rows[factors.columns]))
        model.fit(symbols[:, None], _sequence_lengths(rows))
    symbols, states = model.sample(count, int(rng.integers(2**32)))
    sampled: pd.DataFrame = observations.columns[symbols[:, 0]].to_frame(index=False)
    return sampled.assign(light_on=initial.index[states])


class ParticipantHmm:
    """One participant's sequences, as a chain that starts afresh after each.

    A state is the light's state at one kind of event. With the paper's two states and one
    endless chain, the events would not keep their order, and frequencies would move.
    """

    def __init__(self, rows: pd.DataFrame, factors: Factors) -> None:
        self._factors = factors
        # With a pause before and after each sequence, every state is left as often as it is
        # entered, so the chain's stationary distribution is that of the experiment.
        rows = rows.reset_index(drop=True)
        starts = np.flatnonzero(rows["sequence"] != rows["sequence"].shift())
        pause = rows.iloc[:1].assign(event="pause")
        order = np.insert(np.arange(len(rows)), [*starts, len(rows)], len(rows))
        self._hmm = fit_tied(pd.concat([rows, pause]).iloc[order], ["event", "light_on"], factors)
        # The experimenter sets the initial state, so it is no decision of the participant's.
        self._is_decision = ~self._hmm.symbols["event"].isin(["pause", "initial"]).to_numpy()

    def chances(self) -> pd.Series[float]:
        """P(light on | context) for each tested context, by Bayes' rule on the fitted model.

        A context includes the previous state, so these are the chain's transitions.
        This is the limit of the paper's way, counting sampled rows, without its sampling error.
        """
        model, symbols = self._hmm.model, self._hmm.symbols
        joint: Floats = model.get_stationary_distribution() @ model.emissionprob_
        weighted = symbols.assign(**{_CHANCE: joint}, light_on=joint * symbols["light_on"])
        by_context = weighted[self._is_decision].groupby(self._factors.columns)
        return by_context["light_on"].sum() / by_context[_CHANCE].sum()

    def sample(self, count: int, rng: np.random.Generator) -> pd.DataFrame:
        """`count` decisions: event, context and light_on."""
        drawn = np.empty(0, dtype=np.intp)
        while len(drawn) < count:
            seed = int(rng.integers(2**32))
            symbols = self._hmm.model.sample(2 * (count - len(drawn)) + 10, seed)[0][:, 0]
            drawn = np.append(drawn, symbols[self._is_decision[symbols]])
        return self._hmm.symbols.iloc[drawn[:count]].drop(columns=_STATE)
