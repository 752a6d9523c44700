"""The priors of a chain, and their empirical Bayes estimates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit, gammaln, logit

from kgcluster.engine.ihrm.domain import Domain, Relation
from kgcluster.engine.ihrm.layout import LINK, Layout
from kgcluster.engine.ihrm.options import IHRMOptions
from kgcluster.engine.ihrm.state import Counts, Priors
from kgcluster.engine.tree import Floats

Evidence = Callable[[Priors], Floats]
"""The log evidence of each block under some priors, given the present clusters."""

_SPREAD = 3.0
"""Each estimate has a log-normal prior this wide, which holds it where the data say nothing."""
_ALPHAS = np.geomspace(0.01, 1000, 51)


def first_priors(domain: Domain, options: IHRMOptions) -> Priors:
    """The priors as given, and a first guess at the others."""
    neutral = options.prior == "neutral"
    strength = [options.strength or (1.0 if neutral else 4.0)] * len(domain.attributes)
    means = [np.zeros(0)]
    for relation in domain.relations:
        mean = (
            np.full(relation.levels, 1 / relation.levels) if neutral else _rates(domain, relation)
        )
        strength.append(options.link_strength or (1.0 if neutral else 0.5 / mean.min()))
        means += [np.append(mean, 1.0)] * (2 - relation.symmetric)
    types = len(domain.sizes)
    alpha = np.full(types, options.alpha or 1.0, np.float64)
    return Priors(
        np.array(strength, np.float64), np.concatenate(means), alpha, np.full(types, np.inf)
    )


def _rates(domain: Domain, relation: Relation) -> Floats:
    if relation.values is None:
        counts = np.array([len(relation.pairs), domain.cells(relation) - len(relation.pairs)])
    else:
        counts = np.bincount(relation.values, minlength=relation.levels)
    rates: Floats = (counts + 0.5) / (counts + 0.5).sum()
    return rates


class PriorFitter:
    """Moves the priors that the user left open towards the values that best explain the data."""

    def __init__(self, domain: Domain, layout: Layout, options: IHRMOptions) -> None:
        self.first = first_priors(domain, options)
        self._fits_alpha = options.alpha is None
        is_relation = np.arange(len(self.first.strength)) >= len(domain.attributes)
        given = np.where(
            is_relation, options.link_strength is not None, options.strength is not None
        )
        self._open_strength = ~given & (options.prior == "fitted")
        closed = layout.sides[(layout.sides["closed"] == 1) & (options.prior == "fitted")]
        self._link_blocks, self._link_channels = closed["block"], closed["channel"] + LINK

    def improved(self, priors: Priors, evidence: Evidence) -> Priors:
        """One step for each open prior. Given the clusters, all blocks can step at once."""
        if self._open_strength.any():
            start = priors

            def with_strength(step: Floats) -> Priors:
                return replace(start, strength=start.strength * np.exp(step * self._open_strength))

            drift = np.log(priors.strength / self.first.strength)
            priors = with_strength(_climb(lambda step: evidence(with_strength(step)), drift))
        if len(self._link_blocks):
            priors = self._improved_link_rates(priors, evidence)
        return priors

    def with_best_alpha(self, priors: Priors, sizes: Counts) -> Priors:
        if not self._fits_alpha:
            return priors
        alpha = [_best_alpha(*of_type) for of_type in zip(sizes, priors.states, strict=True)]
        return replace(priors, alpha=np.array(alpha))

    def _improved_link_rates(self, priors: Priors, evidence: Evidence) -> Priors:
        odds = logit(priors.mean[self._link_channels])

        def with_rate(step: Floats) -> Priors:
            mean = priors.mean.copy()
            mean[self._link_channels] = expit(odds + step[self._link_blocks])
            return replace(priors, mean=mean)

        drift = np.zeros(len(priors.strength))
        drift[self._link_blocks] = odds - logit(self.first.mean[self._link_channels])
        return with_rate(_climb(lambda step: evidence(with_rate(step)), drift))


def _climb(evidence_at: Callable[[Floats], Floats], drift: Floats) -> Floats:
    """Per block, the step to the top of a parabola through three points; at most 1.5."""
    low, here, high = (
        evidence_at(np.full(len(drift), step)) - (drift + step) ** 2 / (2 * _SPREAD**2)
        for step in (-0.5, 0.0, 0.5)
    )
    bend = np.maximum(2 * here - low - high, 1e-9)
    step: Floats = np.clip((high - low) / (4 * bend), -1.5, 1.5)
    return step


def _best_alpha(sizes: Counts, states: float) -> float:
    fit = log_partition(sizes, _ALPHAS, states) - np.log(_ALPHAS) ** 2 / (2 * _SPREAD**2)
    return float(_ALPHAS[fit.argmax()])


def log_partition(sizes: Counts, alphas: Floats, states: float) -> Floats:
    """Per α, the log prior of a partition with these cluster sizes."""
    sizes, alpha = sizes[sizes > 0], alphas[:, None]
    delta = alpha / states
    clusters = (
        np.log(alpha - delta * np.arange(len(sizes))) + gammaln(sizes + delta) - gammaln(1 + delta)
    )
    total: Floats = clusters.sum(axis=1) + gammaln(alphas) - gammaln(alphas + sizes.sum())
    return total
