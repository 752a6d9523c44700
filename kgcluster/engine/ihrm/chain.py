"""One Markov chain: its state, its moves, and the schedule that runs them."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from kgcluster.engine.ihrm import moves
from kgcluster.engine.ihrm.domain import Domain
from kgcluster.engine.ihrm.evidence import add_evidence
from kgcluster.engine.ihrm.layout import LINK, Layout
from kgcluster.engine.ihrm.options import MAX_CLUSTERS, IHRMOptions
from kgcluster.engine.ihrm.priors import PriorFitter, log_partition
from kgcluster.engine.ihrm.sample import Sample
from kgcluster.engine.ihrm.state import NOWHERE, STALE, Priors, empty_state, relocate
from kgcluster.engine.tree import Floats, Indices

_HEADROOM = 24
"""How many clusters a type can gain before the tables are made anew."""
_KEPT_CHANCES = 6


class Chain:
    """The sampler's state, and each move as a method."""

    def __init__(
        self,
        domain: Domain,
        layout: Layout,
        options: IHRMOptions,
        clusters: Indices,
        rng: np.random.Generator,
    ) -> None:
        self.domain, self.layout, self.rng = domain, layout, rng
        self._fitter = PriorFitter(domain, layout, options)
        self.priors = self._fitter.first
        self.likeliest = np.zeros((len(clusters), _KEPT_CHANCES), np.int16)
        self.chances = np.zeros(self.likeliest.shape)
        self._members, self._homes = np.zeros((2, len(clusters)), np.int64)
        self._blocks = np.zeros(len(self.priors.strength))
        self.restart(clusters)

    def restart(self, clusters: Indices) -> None:
        """Count afresh, with each type's clusters numbered from 0, largest first."""
        clusters = np.concatenate([_by_size(each) for each in self._by_type(clusters)])
        capacity = min(clusters.max() + 1 + _HEADROOM, max(self.domain.sizes), MAX_CLUSTERS)
        self.state = empty_state(self.layout, int(capacity))
        relocate(self.layout, self.state, clusters.astype(np.int16))
        # Visiting a cluster's members in a row spoils the fewest cached terms. The order must
        # not follow the state from sweep to sweep, which would bias the sampler.
        self.order = np.lexsort((clusters, self.layout.type_of))

    def tidy(self) -> None:
        """Drop the empty clusters."""
        self.restart(self.state.cluster.astype(np.int64))

    def sweep(self, mode: int = moves.DRAW) -> None:
        """Resample every entity's cluster given all the others."""
        arguments = self.order, mode, self.rng, self.likeliest, self.chances
        moves.sweep(self.layout, self.priors, self.state, *arguments)

    def split_merge(self) -> None:
        """Propose about as much work as one sweep."""
        for own, sizes in enumerate(self.state.size):
            arguments = self.rng, self._members, self._homes, self._blocks
            proposals = 2 + int(np.count_nonzero(sizes)) // 2
            moves.split_merge(self.layout, self.priors, self.state, own, proposals, *arguments)

    def merge_greedily(self) -> int:
        """After a sweep, merge rival clusters wherever that pays. Returns the number of merges."""
        merges = 0
        for own, sizes in enumerate(self.state.size):
            home = np.arange(len(sizes))
            for pair in self._rivals(own):
                b, a = sorted(home[pair], key=sizes.__getitem__)
                if a != b and self._merge(own, a, b, 0.0) > 0:
                    home[home == b] = a
                    merges += 1
        return merges

    def limit_states(self, states: tuple[int, ...]) -> None:
        """Turn IHRM into HRM: make the cheapest merges until each type has so many clusters."""
        for own, limit in enumerate(states):
            while (excess := np.count_nonzero(self.state.size[own]) - limit) > 0:
                self.sweep(moves.STAY)
                pairs = self._rivals(own)
                gains = np.array([self._merge(own, a, b, math.inf) for a, b in pairs])
                merged: set[int] = set()
                for a, b in pairs[np.argsort(-gains, kind="stable")[: 1 + excess // 3]]:
                    if merged.isdisjoint((a, b)):
                        self._merge(own, a, b, -math.inf)
                        merged.update((a, b))
        self.set_priors(replace(self.priors, states=np.array(states, np.float64)))

    def _merge(self, own: int, a: int, b: int, least_gain: float) -> float:
        arguments = own, int(a), int(b), least_gain, self._members, self._blocks
        return moves.merge(self.layout, self.priors, self.state, *arguments)

    def _rivals(self, own: int) -> Indices:
        """Each cluster with the two that its members most nearly joined, strongest first."""
        sizes = self.state.size[own]
        homes, likeliest = (
            self._by_type(self.state.cluster)[own],
            self._by_type(self.likeliest)[own],
        )
        first = likeliest[:, :3].astype(np.int64)
        rival = (first != NOWHERE) & (first != homes[:, None]) & (sizes[first] > 0)
        pairs = (homes[:, None].astype(np.int64) * len(sizes) + first)[rival]
        weights = np.broadcast_to([4.0, 2.0, 1.0][: first.shape[1]], first.shape)[rival]
        votes = np.bincount(pairs, weights, len(sizes) ** 2).reshape(len(sizes), -1)
        votes = votes / np.maximum(sizes, 1)[:, None]
        votes[votes < np.sort(votes, axis=1)[:, -2:][:, :1]] = 0
        votes = np.triu(votes + votes.T)
        found = np.argwhere(votes)
        return found[np.argsort(-votes[votes > 0], kind="stable")]

    def refit_priors(self) -> None:
        self.set_priors(self._fitter.improved(self.priors, self.evidence))

    def refit_alpha(self) -> None:
        self.priors = self._fitter.with_best_alpha(self.priors, self.state.size)

    def set_priors(self, priors: Priors) -> None:
        self.priors = priors
        self.state.lacking[:] = STALE
        self.state.changed[:] = True

    def evidence(self, priors: Priors) -> Floats:
        """Per block, log p(its data | the clusters)."""
        blocks = np.zeros(len(priors.strength))
        add_evidence(self.layout, priors, self.state, blocks)
        sides = self.layout.sides
        blocks[sides["block"][sides["type"] != sides["other_type"]]] /= 2
        return blocks

    def log_joint(self) -> float:
        """log p(clusters, data)"""
        types = zip(self.state.size, self.priors.alpha, self.priors.states, strict=True)
        prior = sum(log_partition(sizes, np.array([alpha]), k)[0] for sizes, alpha, k in types)
        return float(prior + self.evidence(self.priors).sum())

    def draws(self, count: int) -> list[Sample]:
        """Some further states, under the priors as they stand."""
        samples = []
        for _ in range(count):
            self.sweep()
            self.split_merge()
            samples.append(self.sample())
        return samples

    def sample(self) -> Sample:
        """The present clusters, and each entity's chances of being in each."""
        self.tidy()
        self.sweep(moves.STAY)
        clusters = tuple(each.astype(np.int64) for each in self._by_type(self.state.cluster))
        chances = []
        for own, places, values in zip(
            clusters, self._by_type(self.likeliest), self._by_type(self.chances), strict=True
        ):
            kept = (values > 1e-4) & (places <= own.max())
            cells = values[kept], (np.nonzero(kept)[0], places[kept])
            chances.append(sparse.csr_array(cells, shape=(len(own), own.max() + 1)))
        means = []
        for side in self.layout.sides[np.unique(self.layout.sides["block"], return_index=True)[1]]:
            mean = self.priors.mean[side["channel"] :][: side["levels"]]
            means.append(np.array([mean[LINK], 1 - mean[LINK]]) if side["closed"] else mean)
        strength, alpha = self.priors.strength, self.priors.alpha
        return Sample(clusters, tuple(chances), strength, tuple(means), alpha, self.log_joint())

    def _by_type(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, self.layout.starts[1:-1])


def _by_size(clusters: Indices) -> Indices:
    """Renumber from 0, largest first; among equals, by first member."""
    _, first, number, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[number]
