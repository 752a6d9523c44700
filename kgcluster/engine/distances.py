"""The paper's distances between entities, and the central and extreme members of a group.

d_p(a, b) = (1/m) · (Σ_i δ_i(a, b)^p)^(1/p), where δ_i is 1 if feature i tells a from b.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kgcluster.engine.tree import Floats, Indices
from kgcluster.engine.vectors import as_bits, membership
from kgcluster.errors import InputError

EXACT_ROWS = 2000
"""Up to this many entities, every medoid and most dissimilar pair is exact."""
CANDIDATES = 64
BLOCK_CELLS = 1 << 21


class Space(ABC):
    """Points 0..size-1 with distances. Ties go to the lowest point."""

    size: int

    @abstractmethod
    def within(self, points: Indices) -> Space:
        """The space of just these points, numbered anew."""

    @abstractmethod
    def to(self, points: Indices) -> Floats:
        """The distance from every point (rows) to each of `points` (columns)."""

    def totals(self, members: Indices) -> Floats:
        """For every point, the sum of its distances to the members."""
        blocks = np.array_split(members, 1 + len(members) * self.size // BLOCK_CELLS)
        totals: Floats = np.sum([self.to(block).sum(axis=1) for block in blocks], axis=0)
        return totals

    def centre(self, members: Indices) -> tuple[int, float]:
        """The medoid of the members, and the mean distance between two of them."""
        totals = self.totals(members)[members]
        pairs = max(len(members) * (len(members) - 1), 1)
        return int(members[first_least(totals)]), float(totals.sum() / pairs)

    def farthest_pair(self) -> tuple[int, int]:
        return divmod(first_least(-self.to(np.arange(self.size)).ravel()), self.size)


class TableSpace(Space):
    """Distances that were worked out beforehand."""

    def __init__(self, table: Floats) -> None:
        self._table, self.size = table, len(table)

    def within(self, points: Indices) -> Space:
        return TableSpace(self._table[np.ix_(points, points)])

    def to(self, points: Indices) -> Floats:
        return self._table[:, points]


class CommitteeSpace(Space):
    """d_p over rows of bits. With `unique_names`, one more feature tells any two rows apart."""

    def __init__(self, ones: csr_array, p: float, unique_names: bool, exact: bool) -> None:
        self._ones, self._p, self._unique_names, self._exact = ones, p, unique_names, exact
        self._set_bits = np.diff(ones.indptr).astype(np.float64)
        self._features = max(ones.shape[1] + unique_names, 1)
        self.size = ones.shape[0]

    @classmethod
    def of(cls, matrix: Any, p: float = 1, unique_names: bool = False) -> CommitteeSpace:
        check_order(p)
        ones = as_ones(matrix)
        return cls(ones, p, unique_names, ones.shape[0] <= EXACT_ROWS)

    def within(self, points: Indices) -> CommitteeSpace:
        return CommitteeSpace(self._ones[points], self._p, self._unique_names, self._exact)

    def to(self, points: Indices) -> Floats:
        differing = self._set_bits[:, None] + self._set_bits[points] - 2 * self._shared(points)
        if self._unique_names:
            differing += 1
            differing[points, np.arange(len(points))] = 0
        distances: Floats = differing ** (1 / self._p) / self._features
        return distances

    def totals(self, members: Indices) -> Floats:
        if self._p == 1:
            return self._hamming_totals(members) / self._features
        if self._exact or len(members) <= CANDIDATES:
            return super().totals(members)
        spaced = members[np.linspace(0, len(members) - 1, CANDIDATES).astype(np.int64)]
        return super().totals(spaced) * len(members) / CANDIDATES

    def centre(self, members: Indices) -> tuple[int, float]:
        medoid, spread = super().centre(members)
        if self._p == 1 or self._exact:
            return medoid, spread
        # The totals were estimates. Settle it among the rows that are most central for p = 1.
        group = self.within(members)
        candidates = _least(group._hamming_totals(np.arange(group.size)), CANDIDATES)
        blocks = np.array_split(candidates, 1 + CANDIDATES * group.size // BLOCK_CELLS)
        totals = np.concatenate([group.to(block).sum(axis=0) for block in blocks])
        return int(members[candidates[first_least(totals)]]), spread

    def farthest_pair(self) -> tuple[int, int]:
        if self._exact or self.size <= CANDIDATES:
            return super().farthest_pair()
        # The ends of a long pair lie far from the rest: try the outermost rows with each other,
        # and then let each end move to the row that is farthest from the other.
        outer = _least(-self._hamming_totals(np.arange(self.size)), CANDIDATES)
        start = outer[self.within(outer).farthest_pair()[0]]
        one = int(self.to(np.array([start])).argmax())
        other = int(self.to(np.array([one])).argmax())
        return min(one, other), max(one, other)

    def _hamming_totals(self, members: Indices) -> Floats:
        """Σ_b |a ⊕ b| = n·|a| + Σ_b |b| − 2·a·Σ_b b, which needs no pair of rows."""
        chosen = np.zeros(self.size)
        chosen[members] = 1
        counts = chosen @ self._ones
        totals: Floats = len(members) * self._set_bits + counts.sum() - 2 * (self._ones @ counts)
        return totals + len(members) - chosen if self._unique_names else totals

    def _shared(self, points: Indices) -> Any:
        ones = self._ones
        if len(points) * ones.shape[1] > BLOCK_CELLS:
            return (ones @ ones[points].T).toarray()
        columns = np.zeros((ones.shape[1], len(points)))
        for column, point in enumerate(points):
            columns[ones.indices[ones.indptr[point] : ones.indptr[point + 1]], column] = 1
        return ones @ columns


def as_ones(matrix: Any) -> csr_array:
    """The set bits as floats, in which counts stay exact."""
    bits = as_bits(matrix)
    return csr_array((np.ones(bits.nnz), bits.indices, bits.indptr), shape=bits.shape)


def check_order(p: float) -> None:
    if not 1 <= p < np.inf:
        raise InputError(f"p must be a number from 1 up, not {p}.")


def medoids(matrix: Any, labels: Indices) -> Indices:
    """The Hamming medoid of all rows, then of each cluster 0..k-1: what `Tree.flat` takes."""
    space = CommitteeSpace.of(matrix)
    clusters = membership(labels, int(labels.max()) + 1)
    groups = [np.arange(space.size), *np.split(clusters.indices, clusters.indptr[1:-1])]
    return np.array([rows[space.within(rows).centre(np.arange(len(rows)))[0]] for rows in groups])


def first_least(values: Floats) -> int:
    """The first of the smallest values, counting those that differ only by rounding as equal."""
    least = values.min()
    return int(np.argmax(values <= least + 1e-11 * abs(least)))


def _least(values: Floats, count: int) -> Indices:
    return np.sort(np.argsort(values, kind="stable")[:count])
