"""How good the clusters of a tree are, and how well two clusterings agree."""

from collections.abc import Sequence

import numpy as np

from kgcluster.engine.tree import Floats, Indices, Tree, subtrees
from kgcluster.engine.vectors import membership

FLOOR_QUANTILE = 0.02
FLOOR_SHARE = 0.8
FEWEST_FOR_OWN_FLOOR = 10


def _node_means(parent: Indices, leaf: Indices, values: Floats) -> Floats:
    """Per node, the mean of a value over the rows under it."""
    under, nodes = subtrees(parent), len(parent)
    sizes = under @ np.bincount(leaf, minlength=nodes)
    means: Floats = under @ np.bincount(leaf, values, nodes) / sizes
    return means


def silhouettes(parent: Indices, leaf: Indices, within: Floats, nearest_other: Floats) -> Floats:
    """Per node, its rows' mean silhouette, from their mean distances to their own and other leaves.

    By convention, a row that is alone in its leaf has 0.
    """
    if len(parent) == 1:
        return np.array([np.nan])
    widths = (nearest_other - within) / np.maximum(np.maximum(within, nearest_other), 1e-12)
    return _node_means(parent, leaf, np.clip(widths, -1, 1) * (np.bincount(leaf)[leaf] > 1))


def lowest_usual(leaf: Indices, scores: Floats) -> Floats:
    """Per leaf, the score under which a newcomer fits clearly worse than nearly all members."""

    def low(values: Floats) -> float:
        rank = int(FLOOR_QUANTILE * len(values))
        return max(float(np.partition(values, rank)[rank]), 0.0)

    overall, sizes = low(scores), np.bincount(leaf)
    order = np.argsort(leaf.astype(np.int16), kind="stable")  # a radix sort, for short integers
    by_leaf = np.split(order, sizes[sizes > 0].cumsum()[:-1])
    lows = [low(scores[rows]) if len(rows) >= FEWEST_FOR_OWN_FLOOR else overall for rows in by_leaf]
    return np.array([FLOOR_SHARE * score for score in lows])


def stability(tree: Tree, refits: Sequence[Tree]) -> Floats:
    """Per node, its Jaccard overlap with the most similar node of a refit, averaged over refits."""
    best = []
    for refit in refits:
        in_leaves = (
            membership(tree.leaf, len(tree.parent)) @ membership(refit.leaf, len(refit.parent)).T
        )
        shared = subtrees(tree.parent) @ in_leaves @ subtrees(refit.parent).T
        best.append((shared / (tree.sizes[:, None] + refit.sizes - shared)).max(axis=1))
    mean: Floats = np.mean(best, axis=0)
    return mean


def adjusted_rand(first: Indices, second: Indices) -> float:
    """1 for equal partitions, 0 for unrelated ones. Saves the import of scikit-learn."""

    def pairs(labels: Indices) -> float:
        sizes: Floats = np.bincount(labels).astype(np.float64)
        return float(sizes @ (sizes - 1))

    both, one, other = pairs(first * (second.max() + 1) + second), pairs(first), pairs(second)
    expected = one * other / max(len(first) * (len(first) - 1), 1)
    room = (one + other) / 2 - expected
    return (both - expected) / room if room > 1e-9 else 1.0
