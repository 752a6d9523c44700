"""How many clusters the data supports: how much each level of a tree shortens its description."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaln, gammaln, xlogy

from kgcluster.engine.tree import Floats, Indices, subtrees
from kgcluster.engine.vectors import feature_codes, membership

OVERVIEW_LEAVES = 12
FINE_LEAVES = 100
PEAK_SHARE = 0.95
"""How close an overview comes to the best saving, when a few leaves reach it."""
OVERVIEW_SHARE = 0.8
"""How close it comes to the best of the first levels, when the saving keeps rising."""
PSEUDO_COUNTS = np.array([[0.04], [0.2], [1.0], [5.0]])
"""Priors to choose from, as the mean count that each adds to a value. One row each."""
LEAST_SAVING = 3.0
"""In nats: odds of 20 to 1 against independent attributes."""

NO_STRUCTURE = "No structure: no split explains the features better than chance would."
WEAK_STRUCTURE = "Weak structure: some features go together, but these clusters are only a sketch."


class Code:
    """The length of a Dirichlet-multinomial code for each variable within each cluster.

    Features that share a number in `variables` are one variable, whose values are their patterns:
    the values of one attribute exclude each other, and the thresholds of one number imply each
    other, and neither is structure. A feature marked -1 is a variable of its own.
    """

    def __init__(self, bits: csr_array, variables: Indices | None, weights: Floats) -> None:
        self._values, self._variable_of = _values_of(bits, variables)
        self._weights = weights.round()

    def savings(self, parent: Indices, leaf: Indices, net: bool = True) -> Iterator[float]:
        """For a binary tree, the nats saved with 2, 3, ... leaves, `net` of naming the leaves."""
        under = subtrees(parent)
        sizes = under @ np.bincount(leaf, self._weights, len(parent))
        counts_by_leaf = (membership(leaf, len(parent), self._weights) @ self._values).T
        totals = counts_by_leaf @ under[0]
        having = np.bincount(self._variable_of, totals)
        lacking = sizes[0] - having

        # Priors are centred on the overall rates. The baseline gets those rates for free too.
        baseline = -sum(xlogy(counts, counts / sizes[0]).sum() for counts in (totals, lacking))
        per_row = np.bincount(self._variable_of) / np.maximum(having, 1)
        present = _Prior(per_row[self._variable_of] * totals)
        absent, either = _Prior(per_row * lacking), _Prior(per_row * sizes[0])

        @cache
        def length(node: int) -> Floats:
            counts = counts_by_leaf @ under[node]
            without = sizes[node] - np.bincount(self._variable_of, counts)
            seen = present.log_rising(counts) + absent.log_rising(without)
            return either.log_rising(sizes[node]) - seen

        total = length(0)
        for left in range(1, len(parent), 2):
            naming = -betaln(sizes[left] + 1, sizes[left + 1] + 1) * net
            total = total - length(parent[left]) + length(left) + length(left + 1) + naming
            yield float(baseline - total.min())

    def finds_structure(self, parent: Indices, leaf: Indices) -> bool:
        return any(saved > LEAST_SAVING for saved in self.savings(parent, leaf))

    def weak_level(self, parent: Indices, leaf: Indices) -> int:
        """An overview for data in which no level saves as much as it costs to name the leaves."""
        gross = np.array([*islice(self.savings(parent, leaf, net=False), OVERVIEW_LEAVES - 1)])
        enough = min(gross.max(), OVERVIEW_SHARE * gross.max())
        return int(np.argmax(gross >= enough)) + 2

    def best_level(self, parent: Indices, leaf: Indices, fine: bool = False) -> int:
        """The number of leaves that saves most or, for an overview, the fewest that come close."""
        saved = np.array([0.0, *self.savings(parent, leaf)])
        saved = saved[:FINE_LEAVES]
        if saved.max() <= LEAST_SAVING:
            return 1
        if fine:
            return int(saved.argmax()) + 1
        enough = PEAK_SHARE * saved.max()
        if saved.argmax() >= OVERVIEW_LEAVES:
            enough = OVERVIEW_SHARE * (saved[:OVERVIEW_LEAVES].max() or saved.max())
        return int(np.argmax(saved >= enough)) + 1


def numbered(variables: Indices | None, features: int) -> Indices:
    """Per feature, its variable, counting from 0."""
    own = np.arange(features)
    if variables is None:
        return own
    return np.unique(np.where(variables < 0, -1 - own, variables), return_inverse=True)[1]


class _Prior:
    """Pseudo-counts. Among many rare features few cases differ, so each is worked out once."""

    def __init__(self, shares: Floats) -> None:
        self._shares, self._case = np.unique(shares + 1e-9, return_inverse=True)

    def log_rising(self, steps: Floats) -> Floats:
        """Per row of PSEUDO_COUNTS, the sum of ln(a · (a + 1) ··· (a + steps − 1))."""
        pairs, times = np.unique(self._case << 32 | steps.astype(np.int64), return_counts=True)
        case, step = np.divmod(pairs, 1 << 32)
        start = PSEUDO_COUNTS * self._shares[case]
        rising: Floats = ((gammaln(start + step) - gammaln(start)) * times).sum(axis=1)
        return rising


def _values_of(bits: csr_array, variables: Indices | None) -> tuple[csr_array, Indices]:
    """A column for each value of each variable, and the variable of each such column."""
    features = np.arange(bits.shape[1])
    if variables is None or (variables < 0).all():
        return bits, features
    variable = numbered(variables, len(features))
    codes = csr_array((feature_codes(len(features)), (features, variable)))
    patterns = bits.astype(np.bool_) @ codes
    _, first, value = np.unique(patterns.data, return_index=True, return_inverse=True)
    shape = (bits.shape[0], len(first))
    return csr_array((np.ones(len(value)), value, patterns.indptr), shape), patterns.indices[first]
