"""Logistic regression with a normal prior on each coefficient."""

from typing import NamedTuple

import numpy as np

from bpm_tasks._util.arrays import Flags, Floats
from bpm_tasks.method.table import expit

_MOST_STEPS = 100
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


class Trials(NamedTuple):
    """Rows of `successes` out of `tries`, whose log odds are `offset + terms @ coefficients`."""

    terms: Floats
    offset: Floats
    successes: Floats
    tries: Floats

    def rows(self, which: Flags) -> Trials:
        return Trials(*(column[which] for column in self))


class Posterior(NamedTuple):
    """A normal distribution that stands for what the data leave open about the coefficients."""

    coefficients: Floats
    covariance: Floats
    log_evidence: float  # The data's chance under the prior. The better model has the higher.


def fit_logistic(
    trials: Trials, prior_mean: Floats, prior_deviation: Floats, start: Floats | None = None
) -> Posterior:
    """Laplace's approximation, around the peak that Newton's method finds.

    There is one peak, so a `start` that is near it only saves steps.
    """
    terms, offset, successes, tries = trials

    def log_posterior(coefficients: Floats) -> float:
        log_odds = offset + terms @ coefficients
        penalty = (((coefficients - prior_mean) / prior_deviation) ** 2).sum() / 2
        return float(successes @ log_odds - tries @ np.logaddexp(0, log_odds) - penalty)

    coefficients = prior_mean if start is None else start
    reached, prior_precision = log_posterior(coefficients), np.diag(prior_deviation**-2)
    for _ in range(_MOST_STEPS):
        chances = expit(offset + terms @ coefficients)
        precision = information(terms, tries, chances) + prior_precision
        gradient = terms.T @ (successes - tries * chances)
        gradient -= prior_precision @ (coefficients - prior_mean)
        step = np.linalg.solve(precision, gradient)
        if gradient @ step < 1e-8:
            break
        while (better := log_posterior(coefficients + step)) < reached:
            step /= 2
        coefficients, reached = coefficients + step, better
    narrowing = np.linalg.slogdet(precision)[1] / 2 + np.log(prior_deviation).sum()
    return Posterior(
        coefficients, np.asarray(np.linalg.inv(precision), float), float(reached - narrowing)
    )


def fit_rare_events(
    trials: Trials, prior_mean: Floats, prior_deviation: Floats, peak: Posterior | None = None
) -> Posterior:
    """The same, moved from the posterior's peak to the normal distribution that is nearest to it.

    After 25 nights with the lamp never left on, the posterior is lopsided: a chance of 20% is
    ruled out, and one of 0.01% is not. Laplace's symmetric curve would allow the first. So we go on
    with each row's chance averaged over the doubt in its log odds (Gaussian variational inference).
    `peak` is what `fit_logistic` gives for the same arguments, if that is at hand.
    """
    terms, offset, successes, tries = trials
    coefficients, covariance, log_evidence = peak or fit_logistic(
        trials, prior_mean, prior_deviation
    )
    precision = np.linalg.inv(covariance)
    nodes, weights = _NODES, _WEIGHTS / _WEIGHTS.sum()
    for _ in range(_MOST_STEPS):
        doubt = np.sqrt((terms @ covariance * terms).sum(axis=1))
        chances = expit(offset + terms @ coefficients + np.outer(nodes, doubt))
        wanted = terms.T * (tries * (weights @ (chances * (1 - chances)))) @ terms
        precision = (precision + wanted + np.diag(prior_deviation**-2)) / 2  # Halfway, to settle.
        covariance = np.linalg.inv(precision)
        gradient = terms.T @ (successes - tries * (weights @ chances))
        step = covariance @ (gradient - (coefficients - prior_mean) / prior_deviation**2)
        coefficients = coefficients + step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return Posterior(coefficients, covariance, log_evidence)


def information(terms: Floats, tries: Floats, chances: Floats) -> Floats:
    """Fisher's information: how much these rows tell about the coefficients."""
    return np.asarray(terms.T * (tries * chances * (1 - chances)) @ terms)
