"""The features that are over-represented in a cluster, with false discovery rates."""

from typing import NamedTuple

import numpy as np

from kgcluster.engine.tree import Floats, Indices

_TESTED_EXACTLY = 100
_FALSE_DISCOVERIES = 0.05


class Enriched(NamedTuple):
    """Strongest first."""

    features: Indices
    fdr: Floats


class EnrichmentTest:
    """Fisher's one-sided test of every feature, adjusted by Benjamini and Hochberg.

    Only the leading features get an exact p-value. The others count as tests that found nothing,
    so a rate can be too high, but never too low.
    """

    def __init__(self, held: Indices, population: int) -> None:
        self._held = held
        self._population = population
        self._log_factorial = np.concatenate([[0], np.log(np.arange(1, population + 1)).cumsum()])

    def of(self, hits: Indices, size: int, most: int = _TESTED_EXACTLY) -> Enriched:
        """For a cluster of `size` rows, of which `hits` have each feature."""
        above = np.flatnonzero(hits * self._population > self._held * size)
        if len(above) > _TESTED_EXACTLY:
            leading = np.argsort(self._log_chance(hits[above], above, size), kind="stable")
            above = above[leading[:_TESTED_EXACTLY]]
        log_p = self._log_tail(hits[above], above, size)
        order = np.argsort(log_p.round(9), kind="stable")
        adjusted = np.exp(log_p[order]) * len(self._held) / np.arange(1, len(order) + 1)
        fdr = np.minimum.accumulate(adjusted[::-1])[::-1]
        found = min(most, int((fdr <= _FALSE_DISCOVERIES).sum()))
        return Enriched(above[order][:found], fdr[:found])

    def _log_tail(self, hits: Indices, features: Indices, size: int) -> Floats:
        """log P(at least `hits`). Terms over 8 standard deviations further add nothing."""
        counts = hits + np.arange(4 * int(np.sqrt(size)) + 10)[:, None]
        most = np.minimum(self._held[features], size)
        terms = self._log_chance(np.minimum(counts, most), features, size)
        shares = np.where(counts <= most, np.exp(terms - terms[0]), 0)
        tail: Floats = terms[0] + np.log(shares.sum(axis=0))
        return tail

    def _log_chance(self, hits: Indices, features: Indices, size: int) -> Floats:
        """The hypergeometric log P(exactly `hits`)."""
        held, total = self._held[features], self._population
        ways = self._log_choose(held, hits) + self._log_choose(total - held, size - hits)
        return ways - self._log_choose(total, size)

    def _log_choose(self, among: Indices | int, chosen: Indices | int) -> Floats:
        table = self._log_factorial
        return np.asarray(table[among] - table[chosen] - table[among - chosen])
