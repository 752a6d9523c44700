"""Place rows with the model of either HBAM method, and say why one row goes where it does.

An `hbam-profile` model has the `sums` of its leaves, and a row joins the one nearest by cosine.
An `hbam` model has a row of `pivots` for each node, and a row walks down to the nearer of two.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.engine.distances import as_ones
from kgcluster.engine.tree import (
    Decision,
    Floats,
    Indices,
    Model,
    Placement,
    Reason,
    leaves_of,
    path_to,
    subtrees,
)
from kgcluster.engine.vectors import as_bits, row_range, unit_vectors

BLOCK_ROWS = 8192
MOST_REASONS = 5


def place(model: Model, matrix: Any) -> Placement:
    """The leaf of each row. The columns must be the features that the model was fitted on."""
    bits = as_bits(matrix)
    placed = _nearest_profile if "sums" in model else _walked
    leaf, score = np.zeros(bits.shape[0], dtype=np.int64), np.zeros(bits.shape[0])
    for start in range(0, bits.shape[0], BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        leaf[block], score[block] = placed(model, row_range(bits, block))
    floor = model["floor"][np.searchsorted(leaves_of(model["parent"]), leaf)]
    return Placement(leaf, score, score <= floor)


def explain(model: Model, row: Any, leaf: int | None = None) -> list[Decision]:
    """The steps from the root to `leaf`, or to where the model places this one-row matrix."""
    bits, parent = as_bits(row), model["parent"]
    if leaf is None:
        leaf = int(place(model, bits).leaf[0])
    under = subtrees(parent)[:, leaves_of(parent)]

    def compared(node: int) -> tuple[float, Floats]:
        """How well the row fits a node, and the vector that stands for that node."""
        if "sums" in model:
            best = _cosines(model, bits)[0, under[node]].max()
            profile = model["sums"][:, under[node]].sum(axis=1, dtype=np.float64)
            return float(best), profile[:-1] / np.linalg.norm(profile)
        pivot = model["pivots"][node].astype(np.float64)
        return float(1 - np.mean(pivot != has)), pivot

    has = bits.toarray()[0] != 0
    decisions = []
    for node in path_to(parent, leaf)[1:]:
        twin = node + 1 if node % 2 else node - 1
        (score, taken), (twin_score, passed) = compared(node), compared(twin)
        decisions.append(Decision(node, score, twin, twin_score, _reasons(has, taken, passed)))
    return decisions


def overlap(bits: csr_array, pivot: NDArray[np.bool_]) -> Floats:
    """Dice's overlap of each row with the pivot: 1 if they are the same, 0 if disjoint."""
    shared = bits @ pivot.astype(np.float64)
    together = np.diff(bits.indptr) + pivot.sum()
    return np.where(together > 0, 2 * shared / np.maximum(together, 1), 1.0)


def _cosines(model: Model, bits: csr_array) -> Floats:
    sums = model["sums"]
    lengths = np.sqrt(np.einsum("fc,fc->c", sums, sums, dtype=np.float64))
    cosines: Floats = np.clip(unit_vectors(bits, model["scales"]) @ sums / lengths, 0, 1)
    return cosines


def _nearest_profile(model: Model, bits: csr_array) -> tuple[Indices, Floats]:
    cosines = _cosines(model, bits)
    return leaves_of(model["parent"])[cosines.argmax(axis=1)], cosines.max(axis=1)


def _walked(model: Model, bits: csr_array) -> tuple[Indices, Floats]:
    parent, pivots, ones = model["parent"], model["pivots"], as_ones(bits)
    # d_p rises with the count of differing features, |x| + |pivot| − 2·shared, whatever p is.
    leaf = np.zeros(ones.shape[0], dtype=np.int64)
    for first in range(1, len(parent), 2):
        rows = np.flatnonzero(leaf == parent[first])
        pair = pivots[first : first + 2]
        differing = pair.sum(axis=1) - 2 * (ones[rows] @ pair.T)
        leaf[rows] = first + differing.argmin(axis=1)
    score = np.empty(len(leaf))
    for node in np.unique(leaf):
        score[leaf == node] = overlap(ones[leaf == node], pivots[node])
    return leaf, score


def _reasons(has: NDArray[np.bool_], taken: Floats, passed: Floats) -> tuple[Reason, ...]:
    """What the row has that marks the node taken, and what it lacks that marks the other."""
    strength = np.where(has, taken - passed, passed - taken)
    strongest = np.lexsort((~has, -strength))[:MOST_REASONS]
    return tuple(
        Reason(int(feature), bool(has[feature]), float(strength[feature]))
        for feature in strongest
        if strength[feature] > 1e-6
    )
