"""Search for a small committee that tells entities apart as the full one does.

A member is a conjunction of features, and two entities agree on it if both have it or both lack it.
Counting only the pairs told apart would favour independent noise, which separates everything and
groups nothing. So the loss also asks that far pairs stay far, and near pairs near.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kgcluster.engine.annealing import anneal
from kgcluster.engine.tree import Floats
from kgcluster.engine.vectors import as_bits, feature_codes, feature_scales, rarity, unit_vectors
from kgcluster.errors import InputError, LimitError

Member = tuple[int, ...]
Committee = tuple[Member, ...]
Optimiser = Literal["anneal", "genetic"]

LARGEST_COMMITTEE = 200
LONGEST_MEMBER = 3
SAMPLED_ROWS = 500
AXES = 48
MOST_CANDIDATES = 1000
EVALUATIONS = 4000
POPULATION = 40
CONFUSION_COST = 0.5
LITERAL_COST = 0.0005


def optimise_committee(
    matrix: Any,
    size: int,
    weights: Floats | None = None,
    optimiser: Optimiser = "anneal",
    seed: int = 0,
) -> Committee:
    """At most `size` members, each as the columns that it joins."""
    if size < 1:
        raise InputError(f"A committee needs at least 1 feature, not {size}.")
    if size > LARGEST_COMMITTEE:
        raise LimitError(f"An optimised committee has at most {LARGEST_COMMITTEE} features.")
    if optimiser not in ("anneal", "genetic"):
        raise InputError(f"The optimiser is anneal or genetic, not {optimiser}.")
    with threadpool_limits(1):  # thousands of tiny products, for which threads would only wait
        search = _Search(matrix, size, weights, np.random.default_rng(seed))
        if not len(search.candidates):
            return ()
        if optimiser == "anneal":
            best = anneal(search.random(), search.mutated, search.loss, EVALUATIONS, search.rng)
        else:
            best = _evolved(search)
    return _tidy([tuple(search.candidates[list(member)].tolist()) for member in best])


class _Search:
    """Committees over the candidate features, judged on a sample of the rows."""

    def __init__(
        self, matrix: Any, size: int, weights: Floats | None, rng: np.random.Generator
    ) -> None:
        self.size, self.rng = size, rng
        bits = as_bits(matrix)
        sample = bits[rng.permutation(bits.shape[0])[:SAMPLED_ROWS]]
        vectors = unit_vectors(sample, feature_scales(bits, weights)).astype(np.float64)
        cosines = (vectors @ vectors.T).toarray()
        self._alike = float(np.mean(cosines > 1 - 1e-5))
        # Its leading eigenvectors stand in for the matrix of standardised cosines.
        values, axes = np.linalg.eigh((cosines - cosines.mean()) / max(cosines.std(), 1e-12))
        leading = np.argsort(-np.abs(values))[:AXES]
        self._values, self._axes = values[leading], axes[:, leading]

        share = np.bincount(sample.indices, minlength=bits.shape[1]) / max(sample.shape[0], 1)
        variance = share * (1 - share)
        ranked = np.argsort(-variance, kind="stable")[:MOST_CANDIDATES]
        self.candidates = ranked[variance[ranked] > 0]
        self._holds: NDArray[np.bool_] = sample[:, self.candidates].T.toarray() != 0
        self._odds = np.cumsum(variance[self.candidates])
        self._codes = feature_codes(size)

    def loss(self, committee: Committee) -> float:
        """Pairs placed otherwise than by the full committee, pairs confused, and literals."""
        holds = np.array([self._holds[list(member)].all(axis=0) for member in committee])
        rows = holds.shape[1]
        answers = np.vstack([holds, ~holds])
        scaled = answers * rarity(answers.sum(axis=1), rows)[:, None]
        unit = scaled / np.maximum(np.linalg.norm(scaled, axis=0), 1e-12)

        # The correlation between these cosines and the full ones, without forming either.
        mean = np.sum(unit.mean(axis=1) ** 2)
        variance = np.sum((unit @ unit.T / rows) ** 2) - mean**2
        covariance = np.sum((unit @ self._axes) ** 2 @ self._values) / rows**2
        correlation = covariance / np.sqrt(max(variance, 1e-12))

        alike = np.unique(self._codes[: len(holds)] @ holds, return_counts=True)[1]
        confused = max(np.sum((alike / rows) ** 2) - self._alike, 0)
        costs = CONFUSION_COST * confused + LITERAL_COST * sum(map(len, committee))
        return round(float(1 - correlation + costs), 9)

    def random(self) -> Committee:
        return _tidy([(self._feature(),) for _ in range(self.size)])

    def mutated(self, committee: Committee) -> Committee:
        """Add, drop or replace a member, or make one a feature longer or shorter."""
        members = list(committee)
        chosen = members.pop(self.rng.integers(len(members)))
        match self.rng.integers(6):
            case 0 if members:
                pass
            case 1 if len(chosen) < LONGEST_MEMBER:
                members.append((*chosen, self._feature()))
            case 2 if len(chosen) > 1:
                members.append(tuple(self.rng.permutation(chosen)[1:].tolist()))
            case 3 if len(committee) < self.size:
                members += [chosen, (self._feature(),)]
            case _:
                members.append((self._feature(),))
        return _tidy(members)

    def crossed(self, one: Committee, other: Committee) -> Committee:
        """What both parents have, and a random half of what only one has."""
        shared = sorted({*one} & {*other})
        single = sorted({*one} ^ {*other})
        taken = self.rng.permutation(len(single))[: (len(single) + 1) // 2]
        return _tidy(shared + [single[index] for index in taken])

    def _feature(self) -> int:
        """One that splits the rows evenly is more likely."""
        return int(np.searchsorted(self._odds, self.rng.random() * self._odds[-1]))


def _evolved(search: _Search) -> Committee:
    """Genetic programming: parents win tournaments of two, and the best of all survive."""
    founders = [search.random() for _ in range(POPULATION)]
    losses = {committee: search.loss(committee) for committee in founders}
    for _ in range(EVALUATIONS // POPULATION):
        ranked = sorted(losses, key=losses.__getitem__)[:POPULATION]
        losses = {committee: losses[committee] for committee in ranked}
        for one, other in search.rng.integers(len(ranked), size=(POPULATION, 2, 2)).min(axis=2):
            child = search.mutated(search.crossed(ranked[one], ranked[other]))
            if child not in losses:
                losses[child] = search.loss(child)
    return min(losses, key=losses.__getitem__)


def _tidy(members: list[Member]) -> Committee:
    return tuple(sorted({tuple(sorted(set(member))) for member in members}))
